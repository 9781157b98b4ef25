#pragma once

#include "state/workspace.h"

class QMenu;
class QWidget;

namespace tacet::ui {

// Opening and saving, with the questions that go with them.
class FileActions : public QObject {
public:
    FileActions(Workspace& workspace, QWidget* window);

    void start_anew();
    void choose_file();
    void choose_folder();
    void choose_public_data();
    void open(const QString& path); // an experiment, a demo, or data to import
    void import(const DataSource& source);
    void locate_data();
    void record();
    void label(const DataSource& source);

    // These return false if the work is still unsaved, and the user wants to keep it.
    bool save();
    bool save_as();
    bool may_discard();

    void list_recent(QMenu& menu);
    void list_demos(QMenu& menu);

private:
    bool save_to(const QString& path);

    Workspace& workspace_;
    QWidget* window_;
};

} // namespace tacet::ui
