#include "cli/command.h"
#include "cli/experiment_options.h"

#include "firmware/export/export.h"
#include "support/text.h"

#include <QFileInfo>

namespace tacet::cli {
namespace {

class ExportCommand : public Command {
public:
    std::vector<Argument> arguments() override { return {run_.argument()}; }

    std::vector<OptionGroup> options() override {
        Settings fields = settings_.fields();
        fields.insert(
            fields.begin(),
            setting({"out", "Folder", "A new folder, or that of an earlier export. Required."}, folder_));
        return {{"Export", fields}, {"Experiment", run_.fields()}};
    }

    int run(Console& console) override {
        if (folder_.empty()) {
            throw InputError("Say where the firmware goes, with --out DIR.");
        }
        if (settings_.name.empty()) {
            settings_.name = QFileInfo(QString::fromStdString(run_.path())).completeBaseName().toStdString();
        }
        const firmware::Bundle bundle =
            run_.load().visit([&](const auto& result) { return firmware::make_bundle(result, settings_); });
        console.warn(firmware::write_bundle(bundle, folder_));

        const firmware::Manifest& manifest = bundle.manifest;
        std::vector<std::string> headers(manifest.programs.size());
        std::ranges::transform(manifest.programs, headers.begin(), firmware::header_path);
        console.result(
            {{"folder", to_json(folder_)},
             {"name", to_json(manifest.name)},
             {"kind", to_json(manifest.kind)},
             {"headers", to_json(headers)}},
            fmt::format("Exported to {}, with one header for each chip:\n  {}\nREADME.md there says how to "
                        "call them. To check them: tacet-cli verify {} {}{}",
                        folder_, join(headers, "\n  "), shell_word(folder_), shell_word(run_.path()),
                        run_.name().empty() ? "" : " --run " + shell_word(run_.name())));
        return 0;
    }

private:
    RunOptions run_;
    firmware::ExportSettings settings_;
    std::string folder_;
};

const Registration<ExportCommand> export_registration("export",
                                                      "Writes a saved model as C for microcontrollers.");

} // namespace
} // namespace tacet::cli
