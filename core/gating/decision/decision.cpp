#include "gating/decision/decision.h"

#include <algorithm>
#include <utility>

namespace tacet::gating {

tacet_alarm Alarm::descriptor() const {
    return {static_cast<std::uint16_t>(label), static_cast<std::int16_t>(threshold),
            static_cast<std::uint16_t>(samples), static_cast<std::uint16_t>(release),
            static_cast<std::uint16_t>(quiet)};
}

tacet_novelty Novelty::descriptor() const {
    return {places.data(),
            centres.data(),
            weights.data(),
            limit,
            static_cast<std::uint16_t>(places.size()),
            static_cast<std::uint16_t>(centres.size() / places.size())};
}

std::vector<tacet_alarm> Decision::alarm_descriptors() const {
    std::vector<tacet_alarm> descriptors(alarms.size());
    std::ranges::transform(alarms, descriptors.begin(), &Alarm::descriptor);
    return descriptors;
}

std::int64_t Decision::table_bytes() const {
    return std::ssize(alarms) * std::int64_t{sizeof(tacet_alarm)} +
           (novelty ? 2 * std::ssize(novelty->places) + 4 * std::ssize(novelty->centres) : 0);
}

std::int64_t Decision::multiply_adds() const {
    return novelty ? 2 * std::ssize(novelty->centres) : 0;
}

void Decision::check_for(int classes, int inputs) const {
    const auto sound = [classes](const Alarm& alarm) {
        return alarm.label >= 0 && alarm.label < classes && std::in_range<std::int16_t>(alarm.threshold) &&
               alarm.samples >= 1 && std::in_range<std::uint16_t>(alarm.samples) &&
               std::in_range<std::uint16_t>(alarm.release) && std::in_range<std::uint16_t>(alarm.quiet);
    };
    if (alarms.size() > TACET_DECISION_MOST_ALARMS || !std::ranges::all_of(alarms, sound)) {
        throw InputError("the model is damaged: bad alarms");
    }
    const auto outside = [inputs](unsigned place) {
        return std::cmp_greater_equal(place % TACET_DECISION_LOGARITHM, inputs);
    };
    if (novelty && (novelty->places.empty() || novelty->centres.empty() ||
                    !std::in_range<std::uint16_t>(novelty->centres.size()) ||
                    novelty->centres.size() % novelty->places.size() != 0 ||
                    novelty->weights.size() != novelty->centres.size() ||
                    std::ranges::any_of(novelty->places, outside))) {
        throw InputError("the model is damaged: bad prototypes");
    }
}

} // namespace tacet::gating
