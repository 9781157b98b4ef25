#include "import/recipe_form.h"

#include "common/settings_form.h"
#include "data/infer/column_names.h"
#include "data/limits.h"
#include "support/text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QJsonArray>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>

namespace tacet::ui {
namespace {

constexpr int column_role = Qt::UserRole + 1;
constexpr int most_listed_columns = 200; // The table of columns offers all.

// A repeatable option becomes one line, with commas between its items, or semicolons if those are lists
// themselves.
Setting as_one_line(Setting field) {
    if (field.kind == Setting::Kind::texts) {
        const bool lists = field.name == "axes" || field.name == "units";
        field.store = [store = field.store, lists](const QJsonValue& text) {
            static const QRegularExpression semicolon(R"(\s*;\s*)");
            store(lists ? QJsonArray::fromStringList(
                              text.toString().trimmed().split(semicolon, Qt::SkipEmptyParts))
                        : to_json(split_list(text.toString().toStdString())));
        };
        field.get = [get = field.get, lists] {
            return qt(join(from_json<std::vector<std::string>>(get()), lists ? "; " : ", "));
        };
        field.kind = Setting::Kind::text;
    }
    return field;
}

QLabel* heading(const QString& text) {
    QLabel* label = plain_label(text);
    label->setFont(scaled(label->font(), 1, true));
    label->setContentsMargins(0, 6, 0, 0);
    return label;
}

const std::vector<std::pair<std::string, QString>>& special_sources() {
    static const std::vector<std::pair<std::string, QString>> sources{{"@none", "None"},
                                                                      {"@row", "Row order"},
                                                                      {"@folder", "Folder"},
                                                                      {"@folder2", "Outer folder"},
                                                                      {"@path", "Each file"},
                                                                      {"@file", "File name"},
                                                                      {"@name", "Name's words"},
                                                                      {"@number", "Name's numbers"},
                                                                      {"@part1", "Name, part 1"},
                                                                      {"@part2", "Name, part 2"},
                                                                      {"@part3", "Name, part 3"},
                                                                      {"@part2+", "Name from part 2"},
                                                                      {"@stem", "Name to its dot"},
                                                                      {"@words", "Name's first words"},
                                                                      {"@sensor", "Sensor in the name"}};
    return sources;
}

QString source_title(const std::string& source) {
    const auto found = std::ranges::find(special_sources(), source.empty() ? "@none" : source,
                                         &std::pair<std::string, QString>::first);
    return found == special_sources().end() ? qt(excerpt(source)) : found->second;
}

} // namespace

RecipeForm::RecipeForm(Recipe& recipe, QWidget* parent)
    : QWidget(parent), recipe_(recipe), devices_(new QComboBox),
      roles_{{Use::label, &recipe.label, new QComboBox},
             {Use::group, &recipe.group, new QComboBox},
             {Use::time, &recipe.time, new QComboBox}} {
    const Settings fields = recipe.fields();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 6, 0);
    layout->setSpacing(4);
    layout->addWidget(heading("Roles"));
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    layout->addLayout(grid);
    const auto add_list = [&](QComboBox* list, const char* key, const QString& tip) {
        const QString title = qt(find_setting(fields, key).label);
        list->setObjectName(key);
        list->setAccessibleName(title);
        list->setToolTip(plain_tooltip(tip));
        list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        ignore_wheel_until_focused(list);
        grid->addWidget(plain_label(title), grid->rowCount(), 0);
        grid->addWidget(list, grid->rowCount() - 1, 1);
    };
    const QStringList tips{"Where the class of each row comes from.",
                           "The subject or session. Its rows are held out together.",
                           "Puts the rows in order, so that later ones can be held out."};
    const std::array names{"label", "group", "time"};
    for (int row = 0; row < std::ssize(roles_); ++row) {
        const Role& role = roles_[row];
        add_list(role.list, names[row], tips[row]);
        connect(role.list, &QComboBox::activated, this, [this, role](int index) {
            if (const QVariant column = role.list->itemData(index, column_role); column.isValid()) {
                emit column_chosen(column.toInt(), role.use);
            } else {
                *role.source = role.list->itemData(index).toString().toStdString();
                emit edited();
            }
        });
    }
    add_list(devices_, "device-from",
             "What tells the devices apart, if each has its own files or its own rows of a long table.");
    connect(devices_, &QComboBox::activated, this, [this](int index) {
        take_devices_from(recipe_, devices_->itemData(index).toString().toStdString());
        emit edited();
    });
    const auto add_section = [&](const QString& title, std::initializer_list<const char*> keys) {
        Settings chosen;
        for (const char* key : keys) {
            chosen.push_back(as_one_line(find_setting(fields, key)));
        }
        forms_.push_back(new SettingsForm(chosen));
        connect(forms_.back(), &SettingsForm::edited, this, &RecipeForm::edited);
        layout->addWidget(heading(title));
        layout->addWidget(forms_.back());
    };
    add_section("Samples", {"split", "window", "stride", "features", "row-seconds"});
    add_section("Sensors", {"one-device", "axes", "magnitude", "units"});
    add_section("Joining and resampling",
                {"recording-from", "join", "rate", "downsample", "gaps", "longest-gap", "time-unit"});
    add_section("Labels", {"unlabelled", "drop", "intervals", "interval-columns", "interval-unit",
                           "interval-match", "interval-label", "background"});
    add_section("Format",
                {"files", "separator", "decimal", "header", "dates", "missing", "encoding", "row-values"});
    layout->addStretch();
}

void RecipeForm::refresh(const Preview& preview) {
    for (const Role& role : roles_) {
        fill(role, preview);
    }
    fill_devices(preview);
    for (SettingsForm* form : forms_) {
        form->refresh();
    }
    show_guesses(preview);
}

void RecipeForm::fill(const Role& role, const Preview& preview) {
    QComboBox& list = *role.list;
    list.clear();
    std::string in_use = *role.source;
    if (preview.roles) {
        in_use = role.use == Use::label   ? preview.roles->label
                 : role.use == Use::group ? preview.roles->group
                                          : preview.roles->time;
    }
    list.addItem(role.source->empty() && preview.roles ? source_title(in_use) + " (guessed)" : "Guess", "");
    const Sheet* sheet = preview.loaded.sheet.get();
    for (const auto& [source, title] : special_sources()) {
        const std::optional<std::string> example = sheet != nullptr && sheet->files.size() > 1
                                                       ? path_part(source, sheet->files[0].path)
                                                       : std::nullopt;
        if (example && !example->empty()) {
            list.addItem(source == "@path" ? title : title + ": " + qt(excerpt(*example)), qt(source));
        } else if ((source == "@none" && role.use != Use::label) ||
                   (source == "@row" && role.use == Use::time)) {
            list.addItem(title, qt(source));
        }
    }
    for (int column = 0;
         preview.roles && column < std::min<std::ptrdiff_t>(most_listed_columns, std::ssize(sheet->columns));
         ++column) {
        list.addItem(qt(excerpt(sheet->columns[column].name)), qt(sheet->columns[column].name));
        list.setItemData(list.count() - 1, column, column_role);
    }
    const QString current = qt(role.source->empty() || in_use.empty() ? *role.source : in_use);
    if (list.findData(current) < 0) {
        list.addItem(source_title(in_use), current);
    }
    list.setCurrentIndex(list.findData(current));
}

void RecipeForm::fill_devices(const Preview& preview) {
    const LayoutSettings* settled = preview.loaded.sheet ? &preview.loaded.sheet->layout->settings : nullptr;
    const std::string& stated = recipe_.layout.device_from;
    devices_->clear();
    devices_->addItem(stated.empty() && settled != nullptr ? source_title(settled->device_from) + " (guessed)"
                                                           : "Guess",
                      "");
    devices_->addItem(source_title("@none"), "@none");
    const auto first = std::ranges::find(preview.files, false, &FileUse::intervals);
    for (const auto& [source, title] : special_sources()) {
        const std::string example =
            preview.files.size() > 1 && first != preview.files.end() && source != "@path"
                ? path_part(source, first->path).value_or("")
                : "";
        if (!example.empty()) {
            devices_->addItem(title + ": " + qt(excerpt(example)), qt(source));
        }
    }
    // In a table that is not yet joined, a column with a few values may name the sensors of a long table.
    for (std::size_t column = 0;
         preview.roles && preview.loaded.sheet->layout->steps.empty() && column < preview.roles->facts.size();
         ++column) {
        const ColumnFacts& facts = preview.roles->facts[column];
        const std::string& name = preview.loaded.sheet->columns[column].name;
        if ((facts.is_text() || facts.whole) && facts.distinct > 1 && facts.distinct <= limits::categories &&
            name != preview.roles->label && devices_->count() < most_listed_columns) {
            devices_->addItem("Column: " + qt(excerpt(name)), qt(name));
        }
    }
    if (devices_->findData(qt(stated)) < 0) {
        devices_->addItem(source_title(stated), qt(stated));
    }
    devices_->setCurrentIndex(devices_->findData(qt(stated)));
}

// A box that is left empty shows its default, or what was guessed for it.
void RecipeForm::show_guesses(const Preview& preview) {
    LayoutSettings settled = preview.loaded.sheet ? preview.loaded.sheet->layout->settings : LayoutSettings();
    for (const Setting& field : settled.fields()) {
        if (auto* line = findChild<QLineEdit*>(qt(field.name))) {
            line->setPlaceholderText(field.text().empty() ? "auto" : qt(field.text()));
        }
    }
    for (const auto& [key, otherwise] : {std::pair{"window", "1 row"},
                                         {"stride", "as the window"},
                                         {"features", "auto"},
                                         {"files", "all"},
                                         {"missing", "none"},
                                         {"unlabelled", "none"},
                                         {"drop", "none"},
                                         {"axes", "by their names"},
                                         {"units", "as the files say"},
                                         {"interval-label", "from their column"},
                                         {"background", "unlabelled"},
                                         {"row-values", "the whole line"},
                                         {"encoding", "UTF-8"}}) {
        findChild<QLineEdit*>(key)->setPlaceholderText(otherwise);
    }
}

} // namespace tacet::ui
