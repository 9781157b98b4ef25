#include "data/recordings/assemble.h"

#include "data/infer/column_names.h"
#include "data/infer/device_files.h"
#include "data/infer/interval_files.h"
#include "data/infer/path_parts.h"
#include "data/infer/sensor_columns.h"
#include "data/read/read_sheet.h"
#include "data/recordings/clock.h"
#include "data/recordings/intervals.h"
#include "data/recordings/join.h"
#include "data/recordings/label_file.h"
#include "data/recordings/long_table.h"
#include "data/recordings/unfold.h"
#include "support/text.h"

#include <algorithm>

namespace tacet {
namespace {

Sheet finish_layout(Sheet sheet, const Recipe& recipe, Layout layout, const Progress& progress) {
    if (layout.settings.rate && (!layout.resampled || layout.still_to_lower)) {
        std::vector<DeviceSheet> whole(1);
        for (const SheetFile& file : sheet.files) {
            whole[0].recordings.push_back(file.path);
        }
        whole[0].sheet = std::move(sheet);
        sheet = join_devices(std::move(whole), recipe, layout, progress);
    }
    sheet.layout = std::make_shared<const Layout>(std::move(layout));
    return sheet;
}

// The recipe for new data. It takes the layout and roles of the training data where it states none of its
// own.
Recipe with_known_layout(Recipe recipe, const SourceColumns& known) {
    QJsonObject json = known.layout.value_or(QJsonObject{{"device-from", "@none"}});
    const QJsonObject stated = Recipe{.layout = recipe.layout}.to_json();
    for (auto entry = stated.begin(); entry != stated.end(); ++entry) {
        json.insert(entry.key(), entry.value());
    }
    recipe.layout = Recipe::from_json(json).layout;
    recipe.label = recipe.label.empty() ? known.label : recipe.label;
    recipe.group = !recipe.group.empty() ? recipe.group : known.group.empty() ? "@none" : known.group;
    recipe.time = recipe.time.empty() ? known.time : recipe.time;
    return recipe;
}

// Whether the table already has the columns that the recipe's devices ask for, as it does for a recipe that
// was written for files that are only stacked.
bool has_stated_columns(const Sheet& sheet, const Recipe& recipe) {
    const ColumnFinder finder(sheet);
    return !recipe.devices.empty() && std::ranges::all_of(recipe.devices, [&](const DeviceColumns& device) {
        return std::ranges::none_of(
            device.columns, [&](const std::string& selector) { return finder.find_all(selector).empty(); });
    });
}

class Assembler {
public:
    Assembler(const std::string& path, const Recipe& recipe, const SourceColumns* known,
              const Progress& progress)
        : recipe_(known == nullptr ? recipe : with_known_layout(recipe, *known)), known_(known),
          set_(path, recipe_, known, progress.part(0, 0.85)), progress_(progress.part(0.85, 1)),
          layout_{recipe_.layout} {}

    Sheet run(std::vector<FileUse>* uses) {
        separate_intervals();
        list_files(uses);
        const std::string& source = settings().device_from;
        if (source.empty() && readings_.size() > 1 && !has_stated_columns(*readings_[0].pool, recipe_)) {
            guess_device_files(readings_, recipe_, intervals_, settings());
        }
        Sheet sheet = path_part(source, "") && !already_joined() ? join_files(uses) : stack_files();
        if (!intervals_.empty()) {
            apply_intervals(sheet, set_.stack(intervals_, FileSet::Naming::none, {}), recipe_, layout_);
        }
        sheet.warnings.add(set_.warnings());
        return finish_layout(std::move(sheet), recipe_, std::move(layout_), progress_.part(0.7, 1));
    }

private:
    LayoutSettings& settings() { return layout_.settings; }

    void separate_intervals() {
        const std::vector<std::string>& stated = recipe_.layout.intervals;
        const bool none = std::ranges::count(stated, "@none") > 0;
        const bool guess = !none && (stated.empty() || known_ != nullptr) && recipe_.alongside.empty() &&
                           set_.files().size() > 1;
        const std::vector<FileTable>& files = set_.files();
        const std::vector<bool> guessed =
            guess ? find_interval_files(files) : std::vector<bool>(files.size());
        for (std::size_t file = 0; file < files.size(); ++file) {
            (files[file].stated_intervals || guessed[file] ? intervals_ : readings_).push_back(files[file]);
        }
        if (readings_.empty() && stated.empty()) { // Tables of readings may have a start and an end too.
            readings_ = std::exchange(intervals_, {});
        }
        if (readings_.empty()) {
            throw InputError("{} holds intervals, and there is no file of readings for them.",
                             intervals_[0].path);
        }
        if (intervals_.empty() && !stated.empty() && !none && known_ == nullptr) {
            throw InputError("There is no file of intervals that matches {}.", join(stated, " or "))
                .fixed_by("intervals", "Check --intervals.");
        }
        if (stated.empty() && !intervals_.empty()) {
            const auto paths = [](const std::vector<FileTable>& tables) {
                std::vector<std::string> list(tables.size());
                std::ranges::transform(tables, list.begin(), &FileTable::path);
                return list;
            };
            settings().intervals = patterns_for(paths(intervals_), paths(readings_));
        }
    }

    void list_files(std::vector<FileUse>* uses, const std::vector<FilePair>& pairs = {}) {
        layout_.files.clear();
        for (std::size_t file = 0; file < readings_.size(); ++file) {
            layout_.files.push_back({readings_[file].path, readings_[file].rows, false,
                                     pairs.empty() ? FilePair() : pairs[file]});
        }
        for (const FileTable& file : intervals_) {
            layout_.files.push_back({file.path, file.rows, true});
        }
        std::ranges::stable_sort(layout_.files, natural_less, &FileUse::path);
        if (uses != nullptr) {
            *uses = layout_.files;
        }
    }

    // New data may come as one table with the columns that joining gave the training data.
    bool already_joined() const {
        if (known_ == nullptr) {
            return false;
        }
        const ColumnFinder finder(*readings_[0].pool);
        const std::size_t found = std::ranges::count_if(known_->names, [&](const std::string& name) {
            return finder.named(name) >= 0 || name == known_->label || name == known_->group ||
                   name == known_->time;
        });
        return found == known_->names.size();
    }

    Sheet join_files(std::vector<FileUse>* uses) {
        const std::vector<FilePair> pairs = pair_files(readings_, recipe_, settings());
        list_files(uses, pairs);
        std::map<std::string, std::vector<std::size_t>, decltype(&natural_less)> files_of(natural_less);
        Warnings warnings;
        for (std::size_t file = 0; file < readings_.size(); ++file) {
            if (!pairs[file].device.empty()) {
                files_of[pairs[file].device].push_back(file);
            } else if (!settings().pairs.contains(readings_[file].path)) {
                warnings.add("{} belongs to no device, and was left out.", readings_[file].path);
            }
        }
        if (files_of.empty()) {
            throw InputError("{} finds no device in paths such as {}.", settings().device_from,
                             readings_[0].path)
                .fixed_by("device-from", "Give another --device-from.");
        }
        check_size(0, std::ssize(files_of));
        std::vector<DeviceSheet> devices;
        for (const auto& [name, indexes] : files_of) {
            DeviceSheet& device = devices.emplace_back(DeviceSheet{name});
            std::vector<FileTable> files;
            for (const std::size_t file : indexes) {
                files.push_back(readings_[file]);
                device.recordings.push_back(pairs[file].recording);
            }
            device.sheet = set_.stack(files, FileSet::Naming::by_recipe, progress_.part(0, 0));
        }
        Sheet sheet = join_devices(std::move(devices), recipe_, layout_, progress_.part(0, 0.7));
        sheet.warnings.add(warnings);
        return sheet;
    }

    Sheet stack_files() {
        std::string& source = settings().device_from;
        const bool is_long = !source.empty() && !source.starts_with('@') && !already_joined();
        const int row_values = settings().row_values.value_or(0);
        const bool is_folded = row_values > 0 && std::ssize(readings_[0].pool->columns) / row_values > 1;
        Sheet sheet = set_.stack(
            readings_, is_long || is_folded ? FileSet::Naming::by_recipe : FileSet::Naming::as_training_data,
            progress_.part(0, 0.3));
        if (is_folded) {
            return unfold_windows(sheet, row_values);
        }
        // A recipe that names devices, or is of an earlier version, was written for the lines as they are.
        if (row_values == 0 && known_ == nullptr && recipe_.devices.empty() &&
            recipe_.version == recipe_version) {
            refuse_folded_windows(sheet);
        }
        if (source.empty() && !has_stated_columns(sheet, recipe_)) {
            source = guess_sensor_columns(sheet, recipe_);
        } else if (!is_long) {
            return sheet;
        }
        if (source.empty()) {
            return sheet;
        }
        std::vector<DeviceSheet> sensors =
            split_long_table(sheet, ColumnFinder(sheet).select_list(source, "the names of sensors"),
                             clock_column(sheet, recipe_));
        sheet = {};
        return join_devices(std::move(sensors), recipe_, layout_, progress_.part(0.3, 0.7));
    }

    Recipe recipe_;
    const SourceColumns* known_;
    FileSet set_;
    Progress progress_;
    Layout layout_;
    std::vector<FileTable> readings_;
    std::vector<FileTable> intervals_;
};

} // namespace

Sheet read_recordings(const std::string& path, const Recipe& recipe, const Progress& progress,
                      const SourceColumns* known, std::vector<FileUse>* files) {
    Sheet sheet = Assembler(path, recipe, known, progress).run(files);
    apply_label_file(sheet, path, recipe, known);
    return sheet;
}

Sheet resampled(Sheet sheet, const Recipe& recipe, const Progress& progress) {
    return finish_layout(std::move(sheet), recipe, {recipe.layout}, progress);
}

bool same_sheet(const Sheet& sheet, const Recipe& one, const Recipe& other) {
    const auto reading = [](const Recipe& recipe) {
        return std::tie(recipe.files, recipe.format, recipe.column_names, recipe.names, recipe.alongside,
                        recipe.layout);
    };
    // Joining and resampling also depend on the roles.
    const auto roles = [](const Recipe& recipe) {
        return std::tie(recipe.label, recipe.group, recipe.time, recipe.devices, recipe.ignore,
                        recipe.categorical, recipe.missing, recipe.period, recipe.one_device, recipe.version);
    };
    return reading(one) == reading(other) &&
           (!sheet.layout || sheet.layout->steps.empty() || roles(one) == roles(other));
}

} // namespace tacet
