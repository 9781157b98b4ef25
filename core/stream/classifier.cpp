#include "stream/classifier.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>

namespace tacet::stream {

Classifier::Classifier(const gating::GatedModel& model)
    : gated_(&model), runner_(model), heard_(model.devices.size()) {
    model.input.refuse_filtered();
}

Classifier::Classifier(const federated::FederatedModel& model) : tree_(&model), predictor_(model) {
    model.input.refuse_filtered();
}

SampleOptions Classifier::sample_options() {
    if (!runner_) {
        return {};
    }
    return {.remembers = gated_->remembers(), .see_readings = [this](std::span<const std::int32_t> readings) {
                std::ranges::copy(runner_->facts(readings), std::back_inserter(facts_));
            }};
}

Answers Classifier::play(const Samples& samples, const Progress& progress) {
    const std::size_t count = samples.labels.size();
    const std::size_t width = input().feature_count();
    const std::size_t facts = facts_.size() / std::max<std::size_t>(count, 1);
    Answers answers;
    for (std::size_t sample = 0; sample < count; ++sample) {
        if (sample % 256 == 0) {
            progress.report(static_cast<double>(sample) / static_cast<double>(count), "Predicting");
        }
        const auto features = std::span(samples.features).subspan(sample * width, width);
        if (predictor_) {
            answers.trace.answers.push_back(predictor_->predict(features));
            if (!tree_->floating) {
                std::ranges::copy(predictor_->scores(), std::back_inserter(answers.tree_scores));
            }
            continue;
        }
        if (samples.restarts[sample]) {
            runner_->restart();
        }
        runner_->predict(features, std::span(facts_).subspan(sample * facts, facts));
        answers.trace.add(*runner_);
    }
    facts_.clear();
    return answers;
}

bool Classifier::hear(std::span<const std::uint8_t> message) {
    for (int device = 0; device < std::ssize(heard_); ++device) {
        if (runner_->receive(device, message)) {
            heard_[device] = 1;
            return true;
        }
    }
    return false;
}

void Classifier::classify_heard(Answers& answers) {
    runner_->classify();
    answers.trace.add(*runner_);
    std::ranges::copy(heard_, answers.trace.spoke.end() - std::ssize(heard_));
    std::ranges::fill(heard_, 0);
}

std::string Classifier::name(const Answers& answers, std::size_t place) const {
    const int label = answers.trace.answers[place];
    return label < 0 ? "unknown" : classes()[label];
}

std::vector<std::int64_t> Classifier::scores(const Answers& answers, std::size_t place) const {
    const auto part = [&](const auto& all) {
        const auto own =
            all.empty() ? std::span(all) : std::span(all).subspan(place * classes().size(), classes().size());
        return std::vector<std::int64_t>(own.begin(), own.end());
    };
    return runner_ ? part(answers.trace.scores) : part(answers.tree_scores);
}

std::vector<double> Classifier::probabilities(const Answers& answers, std::size_t place) const {
    const std::vector<std::int64_t> own = scores(answers, place);
    std::vector<double> shares(classes().size());
    if (std::ranges::adjacent_find(own, std::not_equal_to()) == own.end()) { // There is only the answer.
        if (const int label = answers.trace.answers[place]; label >= 0) {
            shares[label] = 1;
        }
        return shares;
    }
    const double nats =
        runner_ ? 1.0 / gating::score_of_a_nat : std::ldexp(std::numbers::ln2, -tree_->fraction_bits);
    std::ranges::transform(own, shares.begin(), [&, best = std::ranges::max(own)](std::int64_t score) {
        return std::exp(nats * static_cast<double>(score - best));
    });
    std::ranges::for_each(shares,
                          [sum = std::reduce(shares.begin(), shares.end())](double& share) { share /= sum; });
    return shares;
}

std::vector<std::string> Classifier::alarms(const Answers& answers, std::size_t place) const {
    std::vector<std::string> names;
    for (std::size_t alarm = 0; runner_ && gated_->decision && alarm < gated_->decision->alarms.size();
         ++alarm) {
        if ((answers.trace.alarms[place] >> alarm & 1) != 0) {
            names.push_back(classes()[gated_->decision->alarms[alarm].label]);
        }
    }
    return names;
}

} // namespace tacet::stream
