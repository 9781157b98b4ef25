#pragma once

#include "common/job_runner.h"
#include "import/preview.h"

#include <QDialog>

class QComboBox;
class QLineEdit;
class QListWidget;
class QScrollArea;
class QTabWidget;
class QTableView;

namespace tacet::ui {

class ColumnsModel;
class FilesModel;
class PathPicker;
class Plot;
class RecipeForm;
class RowsModel;
class StatusLine;

// Shows how some data will be read, and lets the user correct that. It can be accepted only while the recipe
// gives a data set.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    // The dialog ends with this result if the data has no labels, and the user wants to add them.
    static constexpr int wants_labels = 2;

    // With no recipe, it takes the built-in one that fits the files, if any. The path may be empty.
    explicit ImportDialog(const DataSource& initial, QWidget* parent = nullptr);

    DataSource source() const;
    std::shared_ptr<const Table> table() const { return preview_->table; } // It saves reading again.

    void open_path(const QString& path);
    void load_recipe_file(const QString& file);
    void save_recipe(const QString& file);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Edit {
        std::vector<int> columns;
        Use use;
        std::string device;
    };

    QLayout* make_source_row();
    QWidget* make_tables();
    QWidget* make_files_table();
    void update_preview(bool recognise_files = false);
    void show_preview(std::shared_ptr<const Preview> preview);
    void show_recipe_name();
    void show_recordings();
    void show_status();
    void plot_selection();
    void set_use(const std::vector<int>& columns, Use use, const QString& device = {});
    void apply_next_edit();
    std::vector<int> selected_columns() const;

    std::string path_;
    Recipe recipe_;
    std::shared_ptr<const Preview> preview_ = std::make_shared<Preview>();
    bool reading_ = false;
    std::vector<Edit> edits_; // These were made while reading, and wait their turn.

    QLineEdit* path_line_ = nullptr;
    QComboBox* recipes_ = nullptr;
    RecipeForm* form_ = nullptr;
    QScrollArea* scroll_ = nullptr;
    QTableView* columns_view_ = nullptr;
    ColumnsModel* columns_ = nullptr;
    RowsModel* rows_ = nullptr;
    FilesModel* files_ = nullptr;
    QTabWidget* tabs_ = nullptr;
    QComboBox* recordings_ = nullptr;
    PathPicker* parts_ = nullptr;
    Plot* signals_ = nullptr;
    Plot* classes_ = nullptr;
    QListWidget* warnings_ = nullptr;
    StatusLine* status_ = nullptr;
    QPushButton* label_ = nullptr;
    QPushButton* save_ = nullptr;
    QPushButton* open_ = nullptr;
    JobRunner runner_;
};

} // namespace tacet::ui
