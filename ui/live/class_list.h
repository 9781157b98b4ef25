#pragma once

#include <QStringList>
#include <QWidget>

#include <string>
#include <vector>

class QLineEdit;
class QTreeWidget;

namespace tacet::ui {

// The classes with their colours, the keys 1 to 9 that pick them, and a field to add one.
class ClassList : public QWidget {
    Q_OBJECT

public:
    // `details` are the headings of further columns.
    explicit ClassList(const QStringList& details, QWidget* parent = nullptr);

    const std::vector<std::string>& names() const { return names_; }
    int add(const std::string& name); // It returns the class's place, and adds none twice.
    void clear();
    void set_details(int place, const QStringList& details);

    int current() const; // It is -1 if there are no classes.
    void set_current(int place);

signals:
    void current_changed();
    void key_pressed(int place);
    void refused(const QString& message);

private:
    void add_typed();

    QTreeWidget* list_;
    QLineEdit* new_name_;
    std::vector<std::string> names_;
};

} // namespace tacet::ui
