#include "firmware/export/package.h"

#include "firmware/export/boards.h"
#include "support/files.h"
#include "support/text.h"

#include <QJsonDocument>
#include <QRegularExpression>

#include <algorithm>
#include <iterator>

namespace tacet::firmware {
namespace {

std::string provenance(const Package::Origin& origin) {
    std::vector<std::string> settings;
    for (const QString& key : origin.settings.keys()) {
        const QByteArray listed =
            QJsonDocument(QJsonArray{origin.settings[key]}).toJson(QJsonDocument::Compact);
        const std::string value = listed.mid(1, listed.size() - 2).replace('"', "").toStdString();
        settings.push_back(fmt::format("`{}={}`", key.toStdString(), value == "null" ? "auto" : value));
    }
    return fmt::format(
        "- Data: {}; {}.\n- SHA-256 of the data: `{}`\n- SHA-256 of the model: `{}`\n- Settings: {}",
        c::markdown(origin.data.name), c::markdown(origin.data.split_description),
        c::markdown(origin.data.sha256), origin.model_sha256, join(settings, " "));
}

c::Fields class_fields(const std::string& prefix, const std::vector<std::string>& classes) {
    const std::vector<std::string> words = c::distinct_words(classes);
    std::string constants;
    std::string cases;
    for (std::size_t index = 0; index < classes.size(); ++index) {
        constants += fmt::format("#define {} {}\n", c::upper(prefix + "_class_" + words[index]), index);
        cases += fmt::format("    case {}:\n        return {};\n", index, c::string_literal(classes[index]));
    }
    return {
        {"classes", c::number(std::ssize(classes))}, {"class_constants", constants}, {"class_cases", cases}};
}

} // namespace

Settings ExportSettings::fields() {
    std::vector<std::string> board_names{generic_board};
    std::ranges::transform(boards(), std::back_inserter(board_names), &Board::name);
    return {
        setting({"name", "Name",
                 "Starts every identifier and file name, so that several models link together. "
                 "Default: the name of the experiment's file."},
                name),
        setting<Packaging>(
            {"packaging", "Packaging",
             "Plain C with CMake, a library for Arduino and PlatformIO, or both in one folder."},
            packaging,
            {{"both", Packaging::both}, {"cmake", Packaging::cmake}, {"arduino", Packaging::arduino}}),
        setting({"board", "Board",
                 "The sketch of a gated network reads and switches this board's sensor. The generic one "
                 "replays generated readings."},
                board, board_names),
        setting({"units", "Units",
                 "The units of the data's accelerometer and gyroscope, for a board: g, mg or m/s2, and "
                 "deg/s, mdps or rad/s, with a comma between. Default: those of the data, or a guess."},
                units),
    };
}

Package::Package(const ExportSettings& settings, const Origin& origin)
    : settings_(settings),
      // Two different models of one name must clash loudly, not hide each other.
      guard_suffix_("_" + c::upper(origin.model_sha256.substr(0, 8)) + "_H") {
    if (find_board(settings.board) != nullptr &&
        (origin.kind != "gating" || settings.packaging == Packaging::cmake)) {
        throw InputError("A board's code is in the Arduino sketch of a gated network, which this export "
                         "would not have. Choose the board \"generic\".");
    }
    Manifest& manifest = bundle_.manifest;
    manifest.name = c::model_prefix(settings.name);
    manifest.kind = origin.kind;
    manifest.settings = origin.settings;
    manifest.model_sha256 = origin.model_sha256;
    manifest.data = {{"name", to_json(origin.data.name)},
                     {"sha256", to_json(origin.data.sha256)},
                     {"split", to_json(origin.data.split)}};
    shared_ = {{"model", prefix()},
               {"MODEL", c::upper(prefix())},
               {"banner", fmt::format("SPDX-License-Identifier: 0BSD\n * Written by {} from data with the "
                                      "SHA-256\n * {}.",
                                      manifest.generator, c::comment(origin.data.sha256))},
               {"provenance", provenance(origin)}};
    c::Fields fields = class_fields(prefix(), origin.classes);
    fields["guard"] = c::upper(prefix()) + "_MODEL" + guard_suffix_;
    add_file(fmt::format("{}/{}_model.h", source_folder, prefix()), fill("model.h", fields));
}

std::string Package::fill(const std::string& template_name, c::Fields fields) const {
    fields.insert(shared_.begin(), shared_.end());
    return c::fill(template_name, fields);
}

void Package::add_program(const Program& program, const std::string& stem, c::Fields fields) {
    fields["name"] = program.name;
    fields["NAME"] = c::upper(program.name);
    fields["guard"] = c::upper(program.name) + guard_suffix_;
    add_file(header_path(program), fill(stem + ".h", fields));
    add_file(selftest_path(program), fill(stem + "_selftest.c", fields));
    bundle_.manifest.programs.push_back(program);
}

void Package::add_example(const std::string& name, const std::string& source, const std::string& cmake) {
    if (has_cmake()) {
        add_file("examples/" + name + ".c", source);
        cmake_examples_ += !cmake.empty()
                               ? cmake
                               : fmt::format("    add_executable({0}_{1} examples/{1}.c)\n"
                                             "    target_link_libraries({0}_{1} PRIVATE {0}_model)\n",
                                             prefix(), name);
    }
}

void Package::add_sketch(const std::string& name, const std::string& source) {
    if (settings_.packaging != Packaging::cmake) {
        add_file(fmt::format("examples/{0}/{0}.ino", name), source);
    }
}

void Package::add_file(const std::string& path, const std::string& content) {
    bundle_.files[path] = content;
}

void Package::warn(const std::string& sentence) {
    if (std::ranges::count(bundle_.warnings, sentence) == 0) {
        bundle_.warnings.push_back(sentence);
    }
}

// Whatever the files include of core/device, directly or not, and unchanged.
void Package::add_device_code() {
    static const QRegularExpression include(R"re(^#include "(tacet_\w+\.h)")re",
                                            QRegularExpression::MultilineOption);
    std::vector<const std::string*> unread;
    unread.reserve(bundle_.files.size());
    for (const auto& [path, content] : bundle_.files) {
        unread.push_back(&content);
    }
    while (!unread.empty()) {
        const QString text = QString::fromStdString(*unread.back());
        unread.pop_back();
        for (const QRegularExpressionMatch& match : include.globalMatch(text)) {
            const std::string name = match.captured(1).toStdString();
            const auto [file, added] = bundle_.files.try_emplace(fmt::format("{}/{}", source_folder, name));
            if (added) {
                file->second = read_file(":/device/" + name).toStdString();
                unread.push_back(&file->second);
            }
        }
    }
}

void Package::add_build_files(const std::string& summary) {
    const std::vector<Program>& programs = bundle_.manifest.programs;
    c::Fields fields{{"examples", cmake_examples_},
                     {"summary", summary},
                     {"first_header", programs.front().name + ".h"},
                     {"version", TACET_VERSION}};
    for (const Program& program : programs) {
        fields["selftests"] += "\n        " + selftest_path(program);
        fields["declarations"] +=
            fmt::format("void {}_selftest(tacet_selftest_result* result);\n", program.name);
        fields["calls"] += fmt::format("    failures += report(\"{0}\", {0}_selftest);\n", program.name);
    }
    add_file(fmt::format("{}/main.c", selftest_folder), fill("selftest_main.c", fields));
    if (has_cmake()) {
        add_file("CMakeLists.txt", fill("cmake.txt", fields));
    }
    if (settings_.packaging != Packaging::cmake) {
        add_file("library.properties", fill("library.properties", fields));
        add_file("library.json", fill("library.json", fields));
    }
}

Bundle Package::finish(const std::string& summary, const std::string& readme) {
    add_build_files(summary);
    add_device_code();
    const std::string building =
        (has_cmake() ? fill("readme_cmake.md", {}) : "") +
        (settings_.packaging != Packaging::cmake ? fill("readme_arduino.md", {}) : "");
    add_file("README.md", fill("readme.md", {{"summary", summary},
                                             {"body", readme},
                                             {"building", building},
                                             {"first", bundle_.manifest.programs.front().name}}));
    return std::move(bundle_);
}

} // namespace tacet::firmware
