#include "gating/decision/settings.h"

#include "data/read/sheet.h"
#include "device/tacet_decision.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

#include <algorithm>

namespace tacet::gating {

Settings AlarmSettings::fields() {
    return {
        setting({"event", "Alarm for",
                 "A class to raise alarms for, such as fall. Give it once for each class. Tacet then aims at "
                 "events found, in place of accuracy."},
                events),
        setting(
            {"false-alarms", "False alarms an hour",
             "How many false alarms an hour are bearable, over all events. The alarms are set for this on "
             "validation samples."},
            false_alarms, {0, 3600}),
        setting(
            {"longest-delay", "Longest delay",
             "An event counts as found only if its alarm comes within this many seconds of its start. auto "
             "takes any alarm up to two seconds after its end."},
            longest_delay, {0.01, 86'400}),
        setting(
            {"sensitivity", "Sensitivity",
             "Lowers the alarms' tuned thresholds by this many nats. Higher finds more events, and raises "
             "more false alarms."},
            sensitivity, {-most_sensitivity, most_sensitivity}),
        formerly(
            setting({"unknown", "Answer unknown",
                     "Whether a sample unlike the training data gets no class. on refuses up to 2% of "
                     "validation samples. auto refuses only what is far off, and only if that costs under "
                     "half a point of accuracy."},
                    unknown, {{"auto", Unknown::automatic}, {"on", Unknown::on}, {"off", Unknown::off}}),
            "off"),
    };
}

std::vector<int> AlarmSettings::labels(const std::vector<std::string>& classes) const {
    std::vector<int> found;
    for (const std::string& event : events) {
        auto named = std::ranges::find(classes, event);
        if (named == classes.end()) {
            named = std::ranges::find_if(classes, [&event](const std::string& name) {
                return QString::fromStdString(name).compare(QString::fromStdString(event),
                                                            Qt::CaseInsensitive) == 0;
            });
        }
        if (named == classes.end()) {
            throw InputError("The event \"{}\" is not a class of this data, which has {}.", excerpt(event),
                             listed(classes, 12));
        }
        if (const auto label = static_cast<int>(named - classes.begin());
            std::ranges::count(found, label) == 0) {
            found.push_back(label);
        }
    }
    if (found.size() > TACET_DECISION_MOST_ALARMS) {
        throw InputError("A model raises alarms for at most {} classes.", TACET_DECISION_MOST_ALARMS);
    }
    return found;
}

} // namespace tacet::gating
