#include "charts/report.h"

#include "charts/page_description.h"
#include "common/chart_file.h"
#include "experiment/run_table.h"
#include "experiment/trials.h"
#include "firmware/export/export.h"
#include "gating/gating_text.h"
#include "support/text.h"

#include <QFileInfo>
#include <QJsonDocument>

namespace tacet::ui {
namespace {

constexpr const char* report_opening = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="Tacet">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
)";

constexpr const char* report_style = R"(<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 64em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccd; }
table { border-collapse: collapse; margin: 0.8em 0; }
th, td { padding: 0.2em 1.2em 0.2em 0; border-bottom: 1px solid #e6e8ec; text-align: left; vertical-align: top; }
pre { background: #f4f5f7; padding: 0.8em; font-size: 0.78em; white-space: pre-wrap; overflow-wrap: anywhere; }
img { width: 49%; min-width: 22em; break-inside: avoid; }
</style>
)";

using Rows = std::vector<std::vector<std::string>>;

// Every piece of text reaches the page through here, so none can become markup.
std::string element(std::string_view tag, const std::string& text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, qt(text).toHtmlEscaped().toStdString());
}

// The first row is the heading.
std::string html_table(const Rows& rows) {
    std::string html = "<table>\n";
    for (const std::vector<std::string>& row : rows) {
        html += "<tr>";
        for (const std::string& cell : row) {
            html += element(&row == rows.data() ? "th" : "td", cell);
        }
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

std::string per_cent(double share) {
    return std::isnan(share) ? "–" : fmt::format("{:.1f}%", 100 * share);
}

std::string results_section(const Run& run, const energy::Estimate& estimate) {
    const Headlines shown = headlines_of(run.kind(), run, estimate);
    Rows rows{{"Figure", "Value", "Beside"}};
    for (const auto& text : {shown.events, {shown.accuracy}, {shown.traffic}, {shown.life}, {shown.flash}}) {
        if (text) {
            rows.push_back({text->title, text->value, text->context});
        }
    }
    std::string html = element("h2", "Results") + html_table(rows) + element("p", shown.accuracy.help);
    if (run.kind() == RunKind::gating) {
        for (const std::string& sentence :
             {open_gates_sentence(run.gating()), choice_sentence(run.gating())}) {
            html += sentence.empty() ? "" : element("p", sentence);
        }
    }
    for (const std::string& warning : run.visit([](const auto& result) { return result.warnings; })) {
        html += element("p", "Warning: " + warning);
    }
    return html + (run.trials.empty() ? "" : element("pre", trials_text(run, false)));
}

std::string data_section(const Run& run) {
    const DataSummary& data = run.data();
    const InputSpec& input = run.input();
    Rows rows{{"Item", "Value"},
              {"Name", data.name},
              {"SHA-256 of the values", data.sha256},
              {"Split", data.split + ": " + data.held_out_by_number()},
              {"Samples", fmt::format("{} for training, {} held out", data.train_samples, data.test_samples)},
              {"Window", fmt::format("{} every {}, giving {} features", counted(input.window_length, "row"),
                                     input.window_stride, input.feature_count())},
              {"Rate", input.row_seconds > 0 ? fmt::format("{:.4g} Hz", 1 / input.row_seconds) : "unknown"},
              {"Recipe", QJsonDocument(run.source.recipe).toJson(QJsonDocument::Compact).toStdString()}};
    for (const DeviceInput& device : input.devices) {
        std::vector<std::string> names(device.channels.size());
        std::ranges::transform(device.channels, names.begin(), &Channel::name);
        rows.push_back({"Device " + device.name, listed(names, 12)});
    }
    return element("h2", "Data and split") + html_table(rows);
}

std::string classes_section(const ClassScores& scores) {
    Rows rows{{"Class", "Held-out samples", "Recall", "Precision"}};
    for (std::size_t row = 0; row < scores.classes.size(); ++row) {
        rows.push_back({scores.classes[row], std::to_string(scores.samples[row]),
                        per_cent(scores.recall[row]), per_cent(scores.precision[row])});
    }
    return element("h2", "Classes") + html_table(rows);
}

std::string events_section(const StreamScores& stream) {
    const auto seconds = [](std::optional<double> value) {
        return value ? fmt::format("{:.3g} s", *value) : "–";
    };
    Rows rows{{"Class", "Found", "95% interval", "False alarms", "An hour", "95% interval", "Median delay",
               "Longest"}};
    for (const EventScores& each : stream.rare) {
        const Range share = share_interval(each.found, each.events);
        const Range count = count_interval(each.false_alarms);
        const auto hourly = [&stream](double alarms) {
            return stream.hours > 0 ? fmt::format("{:.1f}", alarms / stream.hours) : "–";
        };
        rows.push_back({each.name, fmt::format("{} of {}", each.found, each.events),
                        per_cent(share.minimum) + " to " + per_cent(share.maximum),
                        std::to_string(each.false_alarms), hourly(each.false_alarms),
                        hourly(count.minimum) + " to " + hourly(count.maximum), seconds(each.delay_seconds),
                        seconds(each.longest_delay_seconds)});
    }
    // The table has the rare classes, and the text adds what only tuned alarms have.
    StreamScores rest = stream;
    std::erase_if(rest.rare, [](const EventScores& each) { return !each.limit; });
    return element("h2", "Time and events") + element("pre", rest.text()) +
           (stream.rare.empty()
                ? ""
                : html_table(rows) + element("p", "An event is an unbroken run of labelled rows. An alarm is "
                                                  "one moment, and is true within two seconds of an event."));
}

// Pictures are embedded as images, which can neither run a script nor load anything.
std::string plots_section(const Scene& scene) {
    const PageDescription& page = page_of(scene.run.kind());
    std::string html = element("h2", "Plots");
    for (const ChartKind& kind : page.charts) {
        const bool at_hand = kind.study == Study::none || kind.study == Study::references ||
                             (kind.study == Study::frontier && scene.findings.frontier);
        const Chart chart =
            at_hand && (kind.applies == nullptr || kind.applies(scene.run)) ? kind.draw(scene) : Chart();
        if (!chart.empty()) {
            html += fmt::format("<img alt=\"{}\" src=\"data:image/svg+xml;base64,{}\">\n",
                                qt(chart.title).toHtmlEscaped().toStdString(),
                                render_chart(chart, "svg", {135, 90}).toBase64().toStdString());
        }
    }
    return html;
}

std::string footprint_section(const Run& run) {
    Rows rows{{"Program", "Flash for tables", "RAM for state"}};
    try {
        const auto bundle = run.visit([](const auto& result) { return firmware::make_bundle(result, {}); });
        for (const firmware::Program& program : bundle.manifest.programs) {
            rows.push_back({program.title, format_bytes(static_cast<double>(program.table_bytes)),
                            format_bytes(static_cast<double>(program.state_bytes))});
        }
    } catch (const InputError& error) {
        return element("h2", "Footprint") + element("p", error.what());
    }
    return element("h2", "Footprint") + html_table(rows) +
           element("p", "Code and stack come on top. tacet-cli footprint measures an export's whole programs "
                        "on five chips.");
}

std::string settings_section(const Run& run) {
    Setup setup = run.applied_to({});
    const QJsonObject found = run.found_settings();
    Rows rows{{"Setting", "Option", "Value"}};
    for (const Settings& fields :
         {setup.method_fields(run.kind()), setup.trials.fields(), setup.energy.fields()}) {
        for (const Setting& field : fields) {
            rows.push_back({field.label, "--" + field.name, setting_text(field, found)});
        }
    }
    return element("h2", "Settings") + html_table(rows);
}

// The recipe may hold folders, and the names of the people to hold out.
Run without_private_names(Run run) {
    if (run.source.recipe.contains("hold-out")) {
        QJsonArray numbers;
        for (const int number : run.data().test_group_numbers.value_or(std::vector<int>())) {
            numbers.append(QString("#%1").arg(number));
        }
        run.source.recipe["hold-out"] = numbers;
    }
    run.source.path = QFileInfo(qt(run.source.path)).fileName().toStdString();
    QStringList files = run.source.recipe.value("intervals").toVariant().toStringList();
    for (QString& file : files) {
        file = QFileInfo(file).isAbsolute() ? QFileInfo(file).fileName() : file;
    }
    if (!files.empty()) {
        run.source.recipe["intervals"] = QJsonArray::fromStringList(files);
    }
    return run;
}

std::string command_section(const Run& run) {
    return element("h2", "To reproduce") +
           element("p", "With Tacet " TACET_VERSION ", in the folder that holds the data:") +
           element("pre", command_line(run));
}

} // namespace

QByteArray html_report(const Scene& scene) {
    const Run run = without_private_names(scene.run);
    const energy::Estimate estimate = run.estimate();
    const auto scores = run.scores();
    const StreamScores* stream = stream_of(run);
    const std::string title = fmt::format("{}: {}{}", page_of(run.kind()).title, run.data().name,
                                          run.name.empty() ? "" : ", " + run.name);
    return QByteArray::fromStdString(
        report_opening + element("title", title) + report_style + "</head><body>\n" + element("h1", title) +
        element("p", page_of(run.kind()).purpose) + results_section(run, estimate) + data_section(run) +
        (scores ? classes_section(*scores) : "") + (stream != nullptr ? events_section(*stream) : "") +
        plots_section(scene) + element("h2", "Energy (estimate)") +
        element("pre", energy::report_text(estimate)) + footprint_section(run) + settings_section(run) +
        command_section(run) + "</body></html>\n");
}

bool is_report(const QByteArray& content) {
    return content.startsWith(report_opening);
}

} // namespace tacet::ui
