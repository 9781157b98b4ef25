#pragma once

#include "common/job_runner.h"
#include "data/source.h"

#include <QDialog>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace tacet::stream {
class Recorder;
class TakeFolder;
} // namespace tacet::stream

namespace tacet::ui {

class BoardBar;
class ClassList;
class SignalView;

// Records takes from boards into a folder. It is accepted when the user wants to train on them.
class RecordDialog : public QDialog {
    Q_OBJECT

public:
    explicit RecordDialog(QWidget* parent = nullptr);
    ~RecordDialog() override;

    DataSource source() const { return source_; }
    void done(int result) override;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void lay_out();
    void connect_parts();
    void attempt(const std::function<void()>& action); // A failure ends the take, and is shown.

    void open_folder();
    void follow_boards();
    void name_columns();
    void perform();
    void write_sketch();

    bool taking() const { return take_due_ || recorder_; }
    void start_countdown();
    void advance();
    void end_take();
    void discard_take();

    void show_takes();
    void show_signals();
    void enable_parts();

    BoardBar* boards_;
    SignalView* view_;
    ClassList* classes_;
    QFormLayout* form_ = nullptr;
    QLineEdit* folder_name_;
    QPushButton* browse_;
    QLineEdit* person_;
    QLineEdit* columns_;
    QSpinBox* length_;
    QSpinBox* countdown_;
    QPushButton* record_;
    QPushButton* discard_;
    QPushButton* sketch_;
    QPushButton* train_;
    QLabel* outcome_;
    QLabel* advice_;

    std::shared_ptr<stream::TakeFolder> folder_; // It is null while it is being read, and if it cannot be.
    std::unique_ptr<stream::Recorder> recorder_;
    std::optional<double> take_due_; // The countdown ends at this steady_seconds().
    int take_class_ = 0;
    std::vector<std::string> own_takes_; // These were recorded here, and may be discarded.
    DataSource source_;
    JobRunner reader_;
};

} // namespace tacet::ui
