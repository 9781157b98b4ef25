// How one kind of run is shown: its sliders, views, charts and headlines. The window and `tacet-cli plot`
// know the kinds only through this. ui/gating and ui/federated each hold one description.
#pragma once

#include "charts/replay.h"
#include "charts/scene.h"

namespace tacet::ui {

struct ChartKind {
    std::string name;
    Chart (*make)(const Scene&);
    Study study = Study::none;             // What it needs besides the run.
    bool study_is_optional = false;        // Whether it can show the run without that.
    bool (*applies)(const Run&) = nullptr; // Where this gives false, the window leaves the plot out.

    // Edits the set-up to a point that was clicked in a pickable series. Frontiers and the trade-off need
    // none.
    void (*select)(const Scene&, int series, int point, Setup&) = nullptr;

    Chart draw(const Scene& scene) const; // What make() gives, with the frontiers of the pinned runs.
};

// Rows of text, such as missed events. A click on a row shows its place on the timeline.
struct Listing {
    struct Row {
        std::vector<std::string> cells;
        std::optional<Span> place; // It is in the units of the timeline's x axis.

        bool operator==(const Row&) const = default;
    };

    std::string title;
    std::vector<std::string> columns;
    std::vector<Row> rows;
    std::string placeholder; // It is shown while there are no rows.

    bool operator==(const Listing&) const = default;
};

struct ListKind {
    std::string name;
    Listing (*make)(const Scene&);
    Study study = Study::none;
};

struct SliderDescription {
    std::string setting;
    bool logarithmic = false; // If not, an integer moves by ones and a real number in even steps.
    Range travel;
    const char* low_end = "";
    const char* high_end = "";
    void (*take_over)(Setup&) = nullptr; // Switches off whichever setting would override the slider.
    bool leads = true;                   // If not, it is folded away until its setting has a value.
};

// What a run tells about a slider.
struct SliderState {
    std::optional<Range> travel;
    std::optional<double> found; // The value that Tacet took, where the setting is left to it.
    std::string no_effect;       // If there is such a reason, the slider is disabled and shows it.
    bool hidden = false;         // It has no meaning for this run.
};

struct ViewDescription {
    std::string name;
    const char* title;
    std::vector<std::vector<std::string>> rows; // Each holds names of charts or lists, or "network".
    bool follows_settings = true; // If not, only a lesson shows it, with no sliders and no headlines.
    bool (*applies)(const Run&) = nullptr; // Where this gives false, the view has no tab.
};

struct HeadlineText {
    std::string title;
    std::string value = "–";
    std::string context;
    std::string help;
    bool alarming = false; // The context is a warning.
};

struct Headlines {
    HeadlineText accuracy{"Held-out accuracy"};
    HeadlineText traffic;
    HeadlineText life{"Battery life (estimate)"};
    HeadlineText flash{"Flash for weights"};
    std::optional<HeadlineText> events; // With alarms, this leads, and the flash is left out.
};

struct PageDescription {
    const char* title;
    const char* purpose;
    const char* node;    // "Device" or "Learner".
    const char* traffic; // The title of the second headline.
    const char* cost;    // The figure that accuracy is traded for.
    const char* cost_label;
    bool has_rounds; // Such a run has a budget of bytes, and its replay also steers the plots.
    std::vector<SliderDescription> sliders;
    std::vector<ViewDescription> views;
    std::vector<ChartKind> charts;

    std::string (*introduction)(const Run&); // One line on what the network is, and what to drag.
    std::map<std::string, SliderState> (*slider_states)(const Run&, const Setup&);
    void (*headlines)(const Run&, Headlines&); // Fills in all but the battery life.
    std::string (*remark)(const Scene&, const std::string& view);
    void (*select_point)(const Findings&, int series, int point, Setup&); // The point is of the frontier.
    int (*replay_length)(const Run&);
    void (*replay)(const Scene&, int frame, ReplayFrame&); // Fills in all but the batteries.
    Study replay_study = Study::none;                      // What makes the replay better, if anything.
    std::vector<ListKind> lists;

    // Gives the finished result of `setup` with no training, where `last` differs from it only in settings
    // that act after training, and else nothing. It is called on a worker, with the data that `last` was
    // trained on.
    std::optional<Result> (*retune)(const Run& last, const Setup& setup, const Dataset& data,
                                    const Progress& progress) = nullptr;

    const ChartKind& chart(const std::string& name) const; // Throws InputError.
    std::string chart_names() const;
};

const PageDescription& gating_page();
const PageDescription& federated_page();
const PageDescription& page_of(RunKind kind);

// `run` may be empty.
Headlines headlines_of(RunKind kind, const Run& run, const energy::Estimate& estimate);

} // namespace tacet::ui
