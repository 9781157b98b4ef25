#include "gating/settings.h"

#include "gating/methods/methods.h"
#include "gating/model/model.h"
#include "support/error.h"

#include <algorithm>
#include <iterator>

namespace tacet::gating {

Settings GatingSettings::fields() {
    std::vector<std::pair<std::string, Method>> method_names;
    for (const MethodInfo& each : methods()) {
        method_names.emplace_back(each.name, each.method);
    }
    Settings all{
        formerly(
            setting(
                {"lambda", "Lambda",
                 "The price of one transmission. Higher makes the devices quieter. auto takes a price that "
                 "costs about a point of accuracy on validation samples."},
                lambda, {0, 100}),
            0.1),
        setting({"saving", "Saving",
                 "A budget in place of lambda: 2 asks for half of the transmissions. The baselines take 2 "
                 "unless told."},
                saving, {1, 1000}),
        setting({"bits", "Bits", "The width of every weight and of every value in a message."}, bits,
                {2, 16}),
        formerly(
            setting(
                {"method", "Method",
                 "change speaks when a device has news, and timer at fixed intervals; both need data with a "
                 "clock. hard decides from one sample. auto takes the best of those three. paper "
                 "trains ReLU or sigmoid gates with an l1 penalty. Baselines: open (the same network, always "
                 "transmitting), base (all devices send their features), limbase (the best fixed subset "
                 "sends), greedyent (a device sends "
                 "when it is sure)."},
                method, method_names),
            "hard"),
        setting({"model", "Model",
                 "What a device sends: one value a class, which the centre sums (lodim) or keeps apart "
                 "(concom), or its features (uncom). auto is concom with a length that suits the data."},
                model,
                {{"auto", Model::automatic},
                 {"lodim", Model::lodim},
                 {"concom", Model::concom},
                 {"uncom", Model::uncom}}),
        setting({"budget", "Budget on",
                 "Whether lambda and saving count all transmissions, or those of the busiest device, whose "
                 "battery dies first."},
                budget, {{"total", Budget::total}, {"busiest", Budget::busiest}}),
        setting({"message-prices", "Message prices",
                 "What each device's message costs beside the others', such as 1,1,3. Their mean costs "
                 "lambda. Empty makes them equal."},
                message_prices, {1, 1'000'000}),
        formerly(setting({"class-weights", "Class weights",
                          "How much a mistake counts in training. auto counts rare classes for more; "
                          "balanced makes every class count alike; none aims at plain accuracy."},
                         class_weights,
                         {{"auto", ClassWeights::automatic},
                          {"balanced", ClassWeights::balanced},
                          {"none", ClassWeights::none}}),
                 "none"),
        setting({"heartbeat", "Heartbeat",
                 "Under change and timer, the most samples between two messages of a device. The centre "
                 "gives up a device that misses two."},
                heartbeat, {1, most_heartbeat}),
        setting({"splice", "Splice",
                 "Under change and timer, cut the recordings into pieces of this many samples and join them "
                 "in random order. auto takes 120 if each recording holds one class, and 0 never splices."},
                splice, {0, 1'000'000}),
        setting({"gate", "Gate", "The shape of a gate under the paper method."}, gate,
                {{"relu", SoftGate::relu}, {"sigmoid", SoftGate::sigmoid}}),
        setting({"gate-threshold", "Sigmoid threshold",
                 "A sigmoid gate is never zero, so it counts as closed below this value."},
                gate_threshold, {0.001, 0.999}),
        setting({"gates", "Gates a device",
                 "More than one makes the message piecewise linear. A device speaks if any gate is open."},
                gates, {1, TACET_GATE_MOST_GATES}),
        setting(
            {"device-hidden", "Hidden units a device",
             "A hidden layer that feeds a device's gate and message. 0 keeps both linear, as in the paper."},
            device_hidden, {0, 1024}),
        setting(
            {"message-values", "Values a message", "How many numbers a device sends, unless under uncom."},
            message_values, {1, 4096}),
        setting({"hidden", "Hidden layers", "The widths of the centre's hidden layers, such as 64,16."},
                hidden, {1, 4096}),
        formerly(
            setting({"encoder", "Encoder",
                     "What a device's layers read: its features, or only whether some of them pass learnt "
                     "thresholds, which can carry over better to new machines. Validation chooses for auto."},
                    encoder,
                    {{"auto", Encoder::automatic},
                     {"features", Encoder::features},
                     {"thresholds", Encoder::thresholds}}),
            "features"),
        setting({"centre-state", "Centre's state",
                 "Under change and timer, how many values the centre keeps from sample to sample."},
                centre_state, {0, 1024}),
        setting({"copies", "Copies",
                 "How many shifted copies of the training recordings are added. Large data gets fewer."},
                copies, {0, 63}),
        setting(
            {"turn", "Turn copies by",
             "How many degrees the three-axis sensors of a copy are turned. 180 is for sensors that may be "
             "worn any way round. Validation chooses for auto."},
            turn, {0, 180}),
        formerly(
            setting({"aim", "Train for",
                     "The label of a window's own rows (windows), or of the time for which its answer stands "
                     "(time). auto takes time where windows leave gaps, but not for alarms."},
                    aim, {{"auto", Aim::automatic}, {"windows", Aim::windows}, {"time", Aim::time}}),
            "windows"),
        formerly(setting({"sensing", "Dear sensors run",
                          "When a single board runs all but its cheapest sensor: always, while the model is "
                          "in doubt, or "
                          "on a timer. Validation chooses for auto."},
                         sensing,
                         {{"auto", Sensing::automatic},
                          {"always", Sensing::always},
                          {"doubt", Sensing::doubt},
                          {"timer", Sensing::timer}}),
                 "always"),
        setting({"sensor-duty", "Sensor duty",
                 "A budget in place of lambda for a single board: the share of the time that its dear "
                 "sensors run."},
                sensor_duty, {0, 1}),
        setting({"steps", "Steps", "Optimiser steps."}, steps, {1, 10'000'000}),
        setting({"batch", "Batch", "Samples in one optimiser step."}, batch, {1, 4096}),
        setting({"learning-rate", "Learning rate", "AdamW's step size at its peak."}, learning_rate,
                {1e-6, 1000}),
        setting({"weight-decay", "Weight decay", "AdamW's pull towards small weights."}, weight_decay,
                {0, 10}),
        setting({"dropout", "Dropout",
                 "The share of a device's hidden units that is left out of each training sample."},
                dropout, {0, 0.9}),
        setting({"input-noise", "Input noise",
                 "Noise added to the features in training, in standard deviations, against overfitting."},
                input_noise, {0, 10}),
        setting({"seed", "Seed", "Picks the split, the first weights and the batches."}, seed,
                {0, 2'147'483'647}),
    };
    std::ranges::move(alarms.fields(), std::back_inserter(all));
    return all;
}

void GatingSettings::check() const {
    check_ranges(*this);
    constexpr std::size_t most_layers = 8;
    if (hidden.size() > most_layers) {
        throw InputError("hidden lists {} layers; the most is {}", hidden.size(), most_layers);
    }
    if (info_of(method).priced && model == Model::uncom && gates > 1) {
        throw InputError("uncom sends the features as they are, so it takes one gate, not {}", gates);
    }
    if (info_of(method).remembers && (model == Model::uncom || gates > 1)) {
        throw InputError("{} learns its messages and has one gate, so it takes neither uncom nor more gates",
                         info_of(method).name);
    }
    if (encoder == Encoder::thresholds &&
        (model == Model::uncom || method == Method::base || method == Method::limbase)) {
        throw InputError("uncom, base and limbase send the features as they are, so they take no thresholds");
    }
    if (method == Method::limbase && budget == Budget::busiest) {
        throw InputError(
            "the devices of a fixed subset always transmit, so limbase cannot spare the busiest");
    }
}

} // namespace tacet::gating
