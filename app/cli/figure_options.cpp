#include "cli/figure_options.h"

#include "support/error.h"
#include "support/files.h"

#include <QFile>

namespace tacet::cli {

Settings FigureOptions::fields() {
    Settings fields = style_.size_fields();
    fields.insert(fields.begin(),
                  setting({"out", "File", "Save the plot here: .png, .svg, .pdf or .csv."}, path_));
    fields.insert(
        fields.end(),
        {setting({"width", "Width", "In place of --width-mm, in screen pixels; a PNG has three for each."},
                 width_, {240, 4000}),
         setting({"height", "Height", "In place of --height-mm, in screen pixels."}, height_, {160, 4000}),
         setting({"title", "Title", "Replaces the plot's title; none leaves it out."}, title_),
         setting({"rename", "Rename", "OLD=NEW gives a series another name. Repeatable."}, renames_),
         setting({"omit", "Omit", "Leaves the series of this name out. Repeatable."}, style_.omitted)});
    std::ranges::copy(style_.layout_fields(), std::back_inserter(fields));
    return fields;
}

void FigureOptions::check(bool required) const {
    if (!path_.empty()) {
        check_output_path(path_);
        // A CSV file may well be somebody's data.
        QFile existing(QString::fromStdString(path_));
        if (ui::figure_format(path_) == "csv" && existing.open(QIODevice::ReadOnly) && existing.size() > 0 &&
            !existing.readLine(4096).trimmed().endsWith(",value,low,high,note")) {
            throw InputError("{} is not a saved plot, so it is not replaced. Choose another name.", path_);
        }
    } else if (required) {
        throw InputError("Name the file to save with --out.");
    }
}

void FigureOptions::save(const ui::Chart& chart) const {
    if (path_.empty()) {
        return;
    }
    if (chart.empty()) {
        throw InputError("There is nothing to draw. {}", chart.placeholder);
    }
    ui::FigureStyle style = style_;
    style.width = width_ ? *width_ * ui::millimetres_per_pixel : style.width;
    style.height = height_ ? *height_ * ui::millimetres_per_pixel : style.height;
    if (!title_.empty()) {
        style.title = title_ == "none" ? "" : title_;
    }
    for (const std::string& rename : renames_) {
        const auto named = std::ranges::find_if(
            chart.series, [&](const ui::Series& series) { return rename.starts_with(series.name + "="); });
        if (named == chart.series.end()) {
            throw InputError(
                "--rename {}: the plot has no such series. Give OLD=NEW, with OLD as in the legend.", rename);
        }
        style.renames.emplace_back(named->name, rename.substr(named->name.size() + 1));
    }
    for (const std::string& name : style.omitted) {
        if (std::ranges::count(chart.series, name, &ui::Series::name) == 0) {
            throw InputError("--omit {}: the plot has no such series. Name it as in the legend.", name);
        }
    }
    ui::save_chart(chart, path_, style);
}

} // namespace tacet::cli
