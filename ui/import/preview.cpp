#include "import/preview.h"

#include "data/infer/column_names.h"
#include "data/recordings/assemble.h"
#include "data/recordings/clock.h"

#include <set>

namespace tacet::ui {
namespace {

// Takes `columns` out of a list of selectors.
void remove_columns(std::vector<std::string>& selectors, const Sheet& sheet, const std::set<int>& columns) {
    const ColumnFinder finder(sheet);
    std::vector<std::string> kept;
    for (const std::string& selector : selectors) {
        for (const int column : finder.select_list(selector, "the recipe")) {
            if (!columns.contains(column)) {
                kept.push_back(sheet.columns[column].name);
            }
        }
    }
    selectors = std::move(kept);
}

} // namespace

std::vector<std::string> Preview::warnings() const {
    if (table) {
        return overview.summary.warnings;
    }
    Warnings found = loaded.sheet ? loaded.sheet->warnings : Warnings();
    found.add(roles ? roles->warnings : Warnings());
    return found.list();
}

bool Preview::has_columns_of(const Preview& other) const {
    return loaded.sheet && other.loaded.sheet &&
           std::ranges::equal(loaded.sheet->columns, other.loaded.sheet->columns, {}, &Column::name,
                              &Column::name);
}

Preview make_preview(const std::string& path, const Recipe& recipe, const Preview* earlier,
                     const Progress& progress) {
    Preview preview{path, recipe};
    try {
        const Recipe checked = effective_recipe({path, recipe.to_json()});
        const bool reuse = earlier != nullptr && earlier->loaded.sheet && earlier->path == path &&
                           same_sheet(*earlier->loaded.sheet, earlier->recipe, recipe);
        preview.loaded =
            reuse ? earlier->loaded : load_sheet(path, checked, progress.part(0, 0.8), &preview.files);
        const Sheet& sheet = *preview.loaded.sheet;
        preview.files = sheet.layout->files;
        const Progress rest = progress.part(reuse ? 0 : 0.8, 1);
        preview.roles = assign_roles(sheet, checked, rest.part(0, 0.3));
        preview.labels = read_codes(sheet, preview.roles->label, checked.label_names());
        if (const double tick = tick_seconds(sheet, preview.roles->time, checked); tick > 0) {
            preview.seconds = read_times(sheet, preview.roles->time);
            std::ranges::transform(preview.seconds, preview.seconds.begin(),
                                   [tick](double time) { return time * tick; });
        }
        const auto table = make_table(preview.loaded, checked, *preview.roles, rest.part(0.3, 0.8));
        preview.overview = make_overview(*table, 1, rest.part(0.8, 1));
        preview.table = table;
    } catch (const InputError& error) {
        preview.error = error.cause();
        preview.error_key = error.key();
    }
    return preview;
}

std::vector<ColumnUse> column_uses(const Preview& preview) {
    std::vector<ColumnUse> uses(preview.loaded.sheet ? preview.loaded.sheet->columns.size() : 0);
    if (!preview.roles) {
        return uses;
    }
    const Roles& roles = *preview.roles;
    for (std::size_t column = 0; column < uses.size(); ++column) {
        const std::string& name = preview.loaded.sheet->columns[column].name;
        uses[column].use = name == roles.label   ? Use::label
                           : name == roles.group ? Use::group
                           : name == roles.time  ? Use::time
                                                 : Use::unused;
    }
    for (int device = 0; device < std::ssize(roles.devices); ++device) {
        for (const int column : roles.devices[device].columns) {
            uses[column] = {roles.categorical[column] ? Use::categories : Use::number,
                            roles.devices[device].name, device};
        }
    }
    return uses;
}

Recipe with_use(const Preview& preview, const std::vector<int>& columns, Use use, const std::string& device) {
    const Sheet& sheet = *preview.loaded.sheet;
    const std::vector<ColumnUse> before = column_uses(preview);
    const std::set<int> chosen(columns.begin(), columns.end());
    const bool channel = use == Use::number || use == Use::categories;
    Recipe recipe = preview.recipe;
    remove_columns(recipe.ignore, sheet, chosen);
    if (device.empty()) {
        remove_columns(recipe.categorical, sheet, chosen);
    }

    Roles roles = *preview.roles;
    for (DeviceRoles& entry : roles.devices) {
        std::erase_if(entry.columns, [&](int column) { return chosen.contains(column); });
    }
    for (const int column : chosen) {
        const std::string& name = sheet.columns[column].name;
        for (const auto& [role, source] :
             {std::pair(Use::label, &recipe.label), std::pair(Use::group, &recipe.group),
              std::pair(Use::time, &recipe.time)}) {
            *source = use == role                  ? name
                      : before[column].use != role ? *source
                      : role == Use::label         ? ""
                                                   : "@none";
        }
        if (use == Use::unused || use == Use::categories) {
            (use == Use::unused ? recipe.ignore : recipe.categorical).push_back(name);
        }
        if (channel) {
            const std::string& owner = !device.empty()                 ? device
                                       : before[column].device.empty() ? name
                                                                       : before[column].device;
            auto entry = std::ranges::find(roles.devices, owner, &DeviceRoles::name);
            entry = entry != roles.devices.end() ? entry : roles.devices.insert(entry, {owner});
            entry->columns.insert(std::ranges::upper_bound(entry->columns, column), column);
        }
    }
    std::erase_if(roles.devices, [](const DeviceRoles& entry) { return entry.columns.empty(); });
    if (channel || !recipe.devices.empty()) {
        recipe.devices = pin_roles({}, sheet, roles).devices;
    }
    return recipe;
}

void take_devices_from(Recipe& recipe, const std::string& source) {
    recipe.layout.device_from = source;
    recipe.layout.pairs.clear();
    recipe.devices.clear();
    recipe.ignore.clear();
    recipe.categorical.clear();
    recipe.axes.clear();
    recipe.units.clear();
}

Chart class_chart(const Preview& preview) {
    Chart chart{"Samples of each class"};
    chart.placeholder = "No classes yet.";
    if (!preview.table) {
        return chart;
    }
    constexpr std::size_t most_named = 12;
    const std::vector<ClassOverview>& classes = preview.overview.classes;
    if (classes.size() <= most_named) {
        Grid grid{"Samples", 2, static_cast<int>(classes.size()), {}, 1};
        grid.numbered = true;
        chart.x.names = {"Training", "Test"};
        for (const ClassOverview& entry : classes) {
            chart.y.names.push_back(excerpt(entry.name));
            grid.values.insert(grid.values.end(), {double(entry.train), double(entry.test)});
        }
        grid.full = std::ranges::max(grid.values);
        chart.grid = grid;
        return chart;
    }
    chart.x.label = "Class";
    chart.y = {"Samples", false, 0};
    chart.series = {{"Training", Series::Style::stacked, {Colour::Family::accent}},
                    {"Test", Series::Style::stacked, {Colour::Family::muted}}};
    for (const ClassOverview& entry : classes) {
        for (Series& series : chart.series) {
            series.add(static_cast<double>(series.x.size() + 1),
                       &series == chart.series.data() ? entry.train : entry.test);
            series.notes.push_back(entry.name);
        }
    }
    return chart;
}

} // namespace tacet::ui
