#include "federated/settings.h"

namespace tacet::federated {

Settings FederatedSettings::fields() {
    return {
        setting(
            {"delta", "Threshold",
             "How far a learner may drift before it synchronises: a squared distance, in which a doubling of "
             "one count or probability is 1. auto follows the model."},
            delta, {0, max_delta}),
        formerly(setting({"bits", "Bits", "The width of every parameter."}, bits, {1, 16}), 3),
        setting({"fraction-bits", "Fraction bits",
                 "How many of the bits buy precision instead of range. auto chooses on the holdout."},
                fraction_bits, {0, max_fraction_bits}),
        setting({"float", "Floating point", "Use 32-bit floating-point parameters, for comparison."},
                floating),
        formerly(
            setting(
                {"method", "Learning",
                 "counting learners only count, and the coordinator works out the model. settled and paper "
                 "learners "
                 "fit their own parameters, which are averaged: settled predicts with the last average, and "
                 "paper "
                 "with each learner's own fit. auto is counting, unless the width or another setting calls "
                 "for settled."},
                method,
                {{"auto", Method::automatic},
                 {"counting", Method::counting},
                 {"settled", Method::settled},
                 {"paper", Method::paper}}),
            "settled"),
        setting(
            {"structure", "Structure",
             "star links every feature to the class; tan also links features to each other; chow-liu is the "
             "best single tree over both. auto chooses on the holdout."},
            structure,
            {{"auto", Structure::automatic},
             {"chow-liu", Structure::chow_liu},
             {"star", Structure::star},
             {"tan", Structure::tan}}),
        formerly(
            setting(
                {"class-weights", "Class weights",
                 "auto favours rare classes as far as that costs little accuracy on the holdout. balanced "
                 "makes every class count alike. none aims at plain accuracy."},
                class_weights,
                {{"auto", ClassWeights::automatic},
                 {"balanced", ClassWeights::balanced},
                 {"none", ClassWeights::none}}),
            "none"),
        setting({"learners", "Learners", "How many devices share the data."}, learners, {2, max_learners}),
        formerly(
            setting(
                {"protocol", "Protocol",
                 "What learners send: coarse logarithms of their counts (levels, for the counting method), "
                 "exact counts "
                 "(centralized), parameters (privacy) or both (naive). All of them reveal much about a "
                 "learner's data. "
                 "auto is levels for counting, and otherwise privacy."},
                protocol,
                {{"auto", Protocol::automatic},
                 {"levels", Protocol::levels},
                 {"centralized", Protocol::centralized},
                 {"naive", Protocol::naive},
                 {"privacy", Protocol::privacy}}),
            "privacy"),
        setting({"sync", "Synchronise",
                 "When learners talk: never, every few rounds, or when one has drifted past the threshold."},
                sync, {{"none", Sync::none}, {"periodic", Sync::periodic}, {"dynamic", Sync::dynamic}}),
        setting({"period", "Period", "Rounds from one periodic synchronisation to the next."}, period,
                {1, 65535}),
        setting(
            {"balancing", "Balancing",
             "partial first tries to mend a drift by averaging only a few learners. auto is partial for the "
             "paper method."},
            balancing,
            {{"auto", Balancing::automatic}, {"none", Balancing::none}, {"partial", Balancing::partial}}),
        setting({"rounding", "Rounding",
                 "How the average becomes whole numbers. pairwise floors pairs, then pairs of pairs. auto is "
                 "pairwise for the paper method, and otherwise nearest."},
                rounding,
                {{"auto", Rounding::automatic},
                 {"nearest", Rounding::nearest},
                 {"floor", Rounding::floor},
                 {"pairwise", Rounding::pairwise}}),
        setting({"batch", "Batch", "Samples that each learner sees in a round."}, batch, {1, 10000}),
        setting(
            {"iterations", "Iterations", "The most sweeps of a settled or paper learner's fit in a round."},
            iterations, {1, 100}),
        setting({"bins", "Bins", "The most ranges that a feature is cut into."}, bins, {2, max_bins}),
        setting(
            {"smoothing", "Smoothing",
             "Imagined samples spread evenly over each table, so that nothing seems impossible. auto follows "
             "the largest table."},
            smoothing, {1, max_smoothing}),
        setting(
            {"partition", "Partition",
             "Who gets which samples: at random (iid), by recording or subject (group), or mostly by class "
             "(label)."},
            partition, {{"iid", Partition::iid}, {"group", Partition::group}, {"label", Partition::label}}),
        setting({"skew", "Label skew", "The share of samples that the label partition deals out by class."},
                skew, {0, 1}),
        setting({"order", "Order", "Whether samples arrive shuffled, or in time order so that drift shows."},
                order, {{"shuffled", Order::shuffled}, {"time", Order::time}}),
        setting(
            {"memory", "Memory",
             "Forgetting: about how many recent samples a learner remembers. 0 keeps as many as its counters "
             "hold."},
            memory, {0, 60000}),
        setting({"on-change", "On a change",
                 "What a counting learner does when a model that used to be right turns mostly wrong: "
                 "discard its "
                 "counts and learn afresh, or carry on."},
                on_change, {{"restart", OnChange::restart}, {"ignore", OnChange::ignore}}),
        setting({"byte-budget", "Byte budget",
                 "Search for the threshold and bits that learn best within this many bytes in all."},
                byte_budget, {0, 1e15}),
        setting({"seed", "Seed", "Picks the split, the holdout and who gets which samples."}, seed,
                {0, 2147483647}),
    };
}

std::string structure_name(Structure structure) {
    FederatedSettings settings;
    settings.structure = structure;
    return find_setting(settings.fields(), "structure").text();
}

} // namespace tacet::federated
