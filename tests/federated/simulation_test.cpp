#include "data/source.h"
#include "federated/frontier.h"
#include "federated/planning/bins.h"
#include "federated/planning/plan.h"
#include "federated/simulation/simulation.h"
#include "fixtures.h"
#include "testing.h"

#include <QTemporaryDir>

#include <set>

using namespace tacet;
using namespace tacet::federated;
using tacet::testing::real_data;
using tacet::testing::run_cli;

namespace {

const Dataset& data() {
    static const Dataset clusters = fixtures::clusters(8000);
    return clusters;
}

// Three coins: x1 is nearly x0 xor the class, x2 nearly x1, and x3 is stuck. No feature alone tells the
// class.
Dataset coins() {
    Dataset coins = fixtures::clusters(6000, 4, 2);
    Random random(1);
    const auto flip = [&] { return random.below(20) == 0 ? 1 : 0; };
    for (std::size_t sample = 0; sample < coins.labels.size(); ++sample) {
        std::int16_t* x = &coins.features[4 * sample];
        x[0] = random.below(2);
        x[1] = x[0] ^ coins.labels[sample] ^ flip();
        x[2] = x[1] ^ flip();
        x[3] = 7;
    }
    return coins;
}

// Unit noise in every feature. The first is shifted in class 1, which has `share` of the samples. The last
// third of the samples is for testing.
Dataset one_signal(int samples, int features, double share, double shift, int seed = 1) {
    Dataset made = fixtures::clusters(samples, features, 2);
    Random random(seed);
    for (int sample = 0; sample < samples; ++sample) {
        made.labels[sample] = random.uniform() < share ? 1 : 0;
        for (int feature = 0; feature < features; ++feature) {
            made.features[sample * features + feature] = static_cast<std::int16_t>(
                1000 * (random.normal() + (feature == 0 ? shift * made.labels[sample] : 0)));
        }
    }
    made.test.assign(made.train.begin() + 2 * samples / 3, made.train.end());
    made.train.resize(2 * samples / 3);
    return made;
}

// The mean share of a learner's samples that have its most common key.
double concentration(const Plan& plan, const std::vector<int>& keys) {
    double sum = 0;
    for (int learner = 0; learner < plan.model.rules.learners; ++learner) {
        std::vector<int> counts(100);
        for (int round = 0; round < plan.rounds; ++round) {
            for (const int sample : plan.batch(learner, round)) {
                ++counts[keys[sample]];
            }
        }
        sum += *std::ranges::max_element(counts);
    }
    return sum / static_cast<double>(plan.samples.size());
}

QJsonObject federate(const QString& file, const QString& recipe, const QString& options) {
    const QString path = QString::fromStdString(real_data(file.toStdString()));
    return run_cli(QStringList{"federate", path, "--recipe", recipe, "--split", "none", "--json"} +
                   options.split(' '))
        .json();
}

// Of 16 learners that send and receive every parameter in 32 bits in every round, headers aside.
double float_bytes(const QJsonObject& run) {
    return run["rounds"].toDouble() * 16 * 2 * 4 * run["parameters"].toDouble();
}

} // namespace

class SimulationTest : public QObject {
    Q_OBJECT

private slots:
    void cuts_share_values_evenly_despite_ties() {
        std::vector<std::int16_t> values(100);
        std::iota(values.begin(), values.end(), 0);
        QCOMPARE(quantile_cuts(values, 4), (std::vector<std::int16_t>{24, 49, 74}));
        std::fill_n(values.begin(), 70, 0);
        QCOMPARE(quantile_cuts(values, 4), (std::vector<std::int16_t>{35, 79, 89}));
        QCOMPARE(quantile_cuts({-32767, 0, 0, 0, 0, 0, 0, 32767}, 10).size(), 2U);
        QVERIFY(quantile_cuts({5, 5, 5}, 10).empty());
    }

    void a_rare_class_gets_a_bin_of_its_own() {
        std::vector<std::int16_t> values(1000);
        std::iota(values.begin(), values.end(), 0);
        for (const int first : {0, 440, 985}) {
            std::vector<int> labels(1000);
            std::fill_n(labels.begin() + first, 15, 1);
            const std::vector<std::int16_t> cuts = choose_cuts(values, labels, std::array{1}, 10);
            QCOMPARE(cuts.size(), 9U);
            QVERIFY(first == 0 || std::ranges::count(cuts, first - 1) == 1);
            QVERIFY(first == 985 || std::ranges::count(cuts, first + 14) == 1);
        }
    }

    void bins_are_cut_where_the_classes_part() {
        // Four classes of unequal shares lie side by side, so no equal share of the values ends where one
        // does.
        Dataset made = one_signal(6000, 3, 0, 0);
        made.classes = fixtures::class_names(4);
        const std::array edges{-1050, -130, 700};
        for (std::size_t sample = 0; sample < made.labels.size(); ++sample) {
            made.labels[sample] =
                static_cast<int>(std::ranges::upper_bound(edges, made.features[3 * sample]) - edges.begin());
        }
        QVERIFY(simulate(made, {}, 1).class_scores()->accuracy > 0.98);
    }

    void rare_classes_are_found() {
        for (int seed = 1; seed <= 4; ++seed) {
            for (const double share : {0.004, 0.02}) {
                const auto scores =
                    simulate(one_signal(9000, 3, share, 8, seed), {.seed = seed}, 1).class_scores();
                QVERIFY2(scores->recall[1] >= 0.95 && scores->accuracy > 0.99, scores->text().c_str());
            }
        }
    }

    void class_weights_trade_accuracy_for_recall() {
        const Dataset overlapping = one_signal(30'000, 3, 0.02, 2);
        const auto scores_with = [&](ClassWeights weights) {
            return *simulate(overlapping, {.class_weights = weights}, 1).class_scores();
        };
        const ClassScores plain = scores_with(ClassWeights::none);
        const ClassScores automatic = scores_with(ClassWeights::automatic);
        const ClassScores balanced = scores_with(ClassWeights::balanced);
        QVERIFY2(plain.recall[1] < 0.3 && automatic.recall[1] > 0.4 && balanced.recall[1] > 0.75,
                 (plain.text() + automatic.text() + balanced.text()).c_str());
        QVERIFY(plain.accuracy > automatic.accuracy && automatic.accuracy > balanced.accuracy + 0.01);
    }

    void one_informative_sensor_is_found_among_500() {
        for (const auto& [samples, shift] : {std::pair(1500, 4.0), {6000, 4.0}, {6000, 8.0}}) {
            const FederatedRun run = simulate(one_signal(samples, 500, 0.5, shift), {}, 1);
            QVERIFY2(run.test_accuracy > 0.95, report_text(run).c_str());
            QCOMPARE(run.model.nodes.size(), 1U);
        }
    }

    void the_report_leads_with_held_out_accuracy_and_admits_failure() {
        const FederatedRun run = simulate(one_signal(3000, 3, 0.3, 0), {}, 1);
        const QStringList lines = QString::fromStdString(report_text(run)).split('\n');
        QVERIFY(lines[1].startsWith("Held-out accuracy") && lines[1].contains("no better than"));
        const QJsonObject json = report_json(run);
        QVERIFY(std::abs(json["majority_accuracy"].toDouble() - 0.7) < 0.05);
        QVERIFY(std::abs(json["balanced_accuracy"].toDouble() - 0.5) < 0.05);
        QCOMPARE(simulate(one_signal(3000, 3, 0.3, 0), run.resolved_settings(), 1).model.sha256(),
                 run.model.sha256());
        const FederatedRun unsplit = simulate(data(), {}, 1);
        QCOMPARE(unsplit.class_scores()->accuracy, unsplit.final_accuracy);
    }

    void the_holdout_finds_the_true_tree() {
        const FederatedRun run = simulate(coins(), {}, 1);
        QCOMPARE(run.model.structure, Structure::tan);
        QVERIFY(run.final_accuracy > 0.92);
        std::set<std::set<std::string>> links;
        for (const Edge& edge : run.model.edges()) {
            links.insert({edge.from_name, edge.to_name});
        }
        QCOMPARE(links, (std::set<std::set<std::string>>{
                            {"x0", "x1"}, {"x1", "x2"}, {"class", "x0"}, {"class", "x1"}, {"class", "x2"}}));
        QVERIFY(simulate(coins(), {.structure = Structure::star}, 1).final_accuracy < 0.6);
        QCOMPARE(make_plan(data(), {}, 1).model.structure, Structure::star);
    }

    void every_protocol_learns_and_ignores_the_thread_count() {
        for (int variant = 0; variant < 36; ++variant) {
            const FederatedSettings settings{.method = static_cast<Method>(variant / 9 % 2),
                                             .structure =
                                                 variant % 2 == 0 ? Structure::star : Structure::chow_liu,
                                             .learners = 7,
                                             .floating = variant >= 18,
                                             .protocol = static_cast<Protocol>(variant % 3),
                                             .sync = static_cast<Sync>(variant / 3 % 3),
                                             .period = 10};
            const FederatedRun run = simulate(data(), settings, 1);
            QVERIFY2(run.final_accuracy > 0.8, qPrintable(QString::number(variant)));
            QCOMPARE(
                to_json(simulate(data(), settings, 3, {}, [](const FederatedRun& part) { part.check(); })),
                to_json(run));
            QCOMPARE(run.bytes == 0, settings.sync == Sync::none);
            QVERIFY(settings.sync != Sync::periodic || run.syncs == run.rounds / 10);
        }
    }

    void floating_point_bytes_are_those_of_the_messages() {
        const FederatedRun run = simulate(data(), {.floating = true, .sync = Sync::periodic}, 1);
        QCOMPARE(run.bytes, run.rounds * 16 * 2 * (4 * run.model.parameter_count() + TACET_WIRE_OVERHEAD));
        QCOMPARE(run.learners[3].wake_ups, run.rounds);
    }

    void partial_balancing_wakes_fewer_learners() {
        FederatedSettings settings{.method = Method::paper};
        const FederatedRun balanced = simulate(data(), settings, 1);
        settings.balancing = Balancing::none;
        const FederatedRun full = simulate(data(), settings, 1);
        QVERIFY(balanced.partial_syncs > 0 && full.partial_syncs == 0);
        QVERIFY(balanced.history.back().totals.syncs < 16 * balanced.syncs);
        QCOMPARE(full.history.back().totals.syncs, 16 * full.syncs);
    }

    void the_whole_threshold_range_is_useful() {
        for (const int bits : {1, 3, 8, 16}) {
            const Frontier frontier = sweep(data(), {.bits = bits}, {.points = 4}, 2);
            QCOMPARE(frontier.points.size(), 7U);
            QVERIFY(frontier.points[0].syncs > 30 && frontier.points[3].syncs <= 3); // of 45 rounds
            QVERIFY(frontier.points[1].bytes < frontier.points[0].bytes);
            QVERIFY(frontier.points[2].bytes < frontier.points[1].bytes);
            for (const FrontierPoint& point : {frontier.points[1], frontier.points[5]}) {
                QCOMPARE(to_json(point_of(simulate(data(), point.settings, 1), point.series)),
                         to_json(point));
            }
        }
    }

    void a_frontier_spreads_over_seeds() {
        Frontier frontier = sweep(data(), {}, {.points = 3}, 2);
        add_seed(frontier, data(), {}, 7, 2);
        for (const FrontierPoint& point : frontier.points) {
            FederatedSettings settings = point.settings;
            settings.seed = 7;
            const FederatedRun alone = simulate(data(), settings, 1);
            QCOMPARE(point.accuracy_over_seeds().mean,
                     (point.headline_accuracy() + alone.headline_accuracy()) / 2);
            QCOMPARE(point.bytes_over_seeds().highest,
                     static_cast<double>(std::max(point.bytes, alone.bytes)));
        }
    }

    void more_bits_come_closer_to_floating_point() {
        double before = 1;
        for (const int bits : {1, 2, 4, 8}) {
            const double now =
                *simulate(data(), {.bits = bits, .sync = Sync::periodic, .period = 15}, 1).disagreement;
            QVERIFY(now < before);
            before = now;
        }
        QVERIFY2(before < 0.04, qPrintable(QString::number(before)));
    }

    void partitions_are_equal_disjoint_and_skewed_as_asked() {
        for (const Partition partition : {Partition::iid, Partition::group, Partition::label}) {
            const FederatedSettings settings{.partition = partition, .order = Order::time};
            const Plan plan = make_plan(data(), settings, 1);
            std::set<int> seen(plan.samples.begin(), plan.samples.end());
            const Shape shape = learn_shape(data(), settings, 1);
            seen.insert(shape.holdout.begin(), shape.holdout.end());
            QCOMPARE(seen.size(), 8000U);
            QVERIFY(plan.batch(2, 0).back() < plan.batch(2, 1).front());
            QCOMPARE(concentration(plan, data().groups) > 0.9, partition == Partition::group);
            QCOMPARE(concentration(plan, data().labels) > 0.8, partition == Partition::label);
        }
    }

    void forgetting_follows_drift() {
        const Dataset drift = make_dataset(read_table({"demo:drift", {{"split", "none"}}}), 1);
        FederatedSettings settings{.order = Order::time, .on_change = OnChange::ignore};
        const FederatedRun remembering = simulate(drift, settings, 1);
        settings.memory = 150;
        const FederatedRun forgetting = simulate(drift, settings, 1);
        QVERIFY(forgetting.final_accuracy > 0.9);
        QVERIFY(forgetting.final_accuracy > remembering.final_accuracy + 0.2);
    }

    void counting_learners_cope_with_one_class_each() {
        const double even = simulate(data(), {}, 1).final_accuracy;
        const FederatedRun skewed = simulate(data(), {.partition = Partition::label, .skew = 1}, 1);
        QCOMPARE(skewed.model.rules.method, Method::counting);
        QVERIFY(std::abs(skewed.final_accuracy - even) < 0.02);
        QCOMPARE(to_json(simulate(data(), skewed.settings, 3)), to_json(skewed));
        QCOMPARE(make_plan(data(), {.protocol = Protocol::privacy}, 1).model.rules.method, Method::settled);
        VERIFY_REFUSED(make_plan(data(), {.method = Method::counting, .protocol = Protocol::privacy}, 1),
                       "--protocol");
    }

    // The classes swap at a time that no timetable knows. Every period that costs no more is a rival.
    void the_threshold_beats_silence_and_every_timetable_on_a_change() {
        for (const double when : {0.23, 0.5, 0.71}) {
            Dataset changing = fixtures::clusters(24'000);
            for (auto sample = static_cast<std::size_t>(when * 24'000); sample < 24'000; ++sample) {
                changing.labels[sample] = (changing.labels[sample] + 1) % 4;
            }
            const auto play = [&](Sync sync, int period) {
                const FederatedSettings settings{.sync = sync, .period = period, .order = Order::time};
                return simulate_plan(changing, settings, make_plan(changing, settings, 1), 1);
            };
            const FederatedRun dynamic = play(Sync::dynamic, 1);
            QVERIFY(dynamic.accuracy > play(Sync::none, 1).accuracy + 0.01);
            for (int period = 3; period < 30; ++period) {
                const FederatedRun timed = play(Sync::periodic, period);
                QVERIFY2(timed.bytes > dynamic.bytes || timed.accuracy < dynamic.accuracy,
                         qPrintable(QString("Period %1 wins at %2.").arg(period).arg(when)));
            }
        }
    }

    void a_steady_stream_never_restarts_a_learner() {
        for (const Partition partition : {Partition::iid, Partition::label}) {
            const Dataset hard = one_signal(30'000, 3, 0.5, 1);
            QCOMPARE(
                simulate(hard, {.partition = partition}, 1).model.sha256(),
                simulate(hard, {.partition = partition, .on_change = OnChange::ignore}, 1).model.sha256());
        }
    }

    void the_baseline_is_a_run_that_synchronises_in_every_round() {
        for (const Method method : {Method::counting, Method::settled}) {
            const FederatedRun real = simulate(data(), {.method = method, .sync = Sync::periodic}, 1);
            const Baseline baseline = *simulate(data(), {.method = method}, 1).baseline;
            QVERIFY(baseline.learners == real.learners &&
                    baseline.history.back() == real.history.back().totals);
        }
    }

    void large_fleets_and_long_streams_keep_a_bounded_history() {
        const Dataset many = fixtures::clusters(160'000, 2, 2);
        for (const int learners : {2, 1024}) {
            const FederatedRun run = simulate(many, {.learners = learners, .batch = 1, .bins = 4}, 2);
            run.check();
            QVERIFY(run.history.size() <= 600 && run.history.size() * learners <= 131'072);
            QVERIFY(std::ssize(run.history) < run.rounds);
            QCOMPARE(run.history.back().totals.samples, run.rounds * learners);
            QVERIFY(run.final_accuracy > 0.6);
        }
    }

    void the_search_keeps_its_budget_and_ignores_test_samples() {
        Dataset split = fixtures::clusters(4000);
        split.test.assign(split.train.begin() + 3000, split.train.end());
        split.train.resize(3000);
        const FederatedRun run = simulate(split, {.byte_budget = 12'000}, 2);
        QVERIFY(run.bytes > 0 && run.bytes <= 12'000);
        QCOMPARE(to_json(simulate(split, run.settings, 1)), to_json(run));
        for (const int sample : split.test) {
            split.labels[sample] = 0;
            split.features[6 * sample] = 30'000;
        }
        QCOMPARE(simulate(split, {.byte_budget = 12'000}, 1).model.sha256(), run.model.sha256());
        QCOMPARE(simulate(split, {.byte_budget = 0}, 2).settings.sync, Sync::none);
        QVERIFY(!search_budget(split, {}, [](const FederatedRun&) { return 2.0; }, 1, 2).met);
    }

    void on_uneven_shares_the_search_does_not_pick_a_lone_learner() {
        const FederatedSettings skewed{.partition = Partition::label, .skew = 1, .byte_budget = 1e7};
        QVERIFY(simulate(data(), skewed, 2).syncs > 0);
    }

    void a_job_can_be_cancelled() {
        const Progress impatient([](double fraction, std::string_view) { return fraction < 0.5; });
        QVERIFY_THROWS_EXCEPTION(Cancelled, simulate(data(), {}, 2, impatient));
        QVERIFY_THROWS_EXCEPTION(Cancelled, sweep(data(), {}, {}, 2, impatient));
    }

    void small_and_featureless_data_are_handled() {
        VERIFY_REFUSED(simulate(fixtures::clusters(20), {}, 1), "fewer learners");
        const FederatedRun run = simulate(fixtures::clusters(60), {}, 1);
        QCOMPARE(run.rounds, 1);
        QVERIFY(!run.warnings.empty());
        Dataset flat = fixtures::clusters(500);
        std::ranges::fill(flat.features, 0);
        simulate(flat, {}, 1).model.check();
    }

    void runs_are_saved_whole_and_damage_is_refused() {
        const FederatedRun run = simulate(coins(), {}, 1);
        QCOMPARE(to_json(from_json<FederatedRun>(to_json(run))), to_json(run));
        const auto load_after = [&](const std::function<void(FederatedRun&)>& damage) {
            FederatedRun copy = run;
            damage(copy);
            from_json<FederatedRun>(to_json(copy));
        };
        VERIFY_REFUSED(load_after([](auto& copy) { copy.model.nodes[0].parent = 2; }), "tree");
        VERIFY_REFUSED(load_after([](auto& copy) { copy.model.nodes[0].feature = 4; }), "feature");
        VERIFY_REFUSED(load_after([](auto& copy) { copy.model.parameters[0] = 16; }), "parameter");
        VERIFY_REFUSED(load_after([](auto& copy) { copy.model.counts.pop_back(); }), "counts");
        VERIFY_REFUSED(load_after([](auto& copy) { copy.model.rules.period = 0; }), "period");
        VERIFY_REFUSED(load_after([](auto& copy) { copy.history[1].synced.clear(); }), "history");
    }

    void the_command_reports_saves_and_refuses() {
        const QTemporaryDir folder;
        const auto result =
            run_cli({"federate", "demo:body", "--save", "run.tacet", "--json"}, folder.path());
        QCOMPARE(result.exit_code, 0);
        for (const char* key :
             {"accuracy", "final_accuracy", "test_accuracy", "bytes", "syncs", "rounds", "parameters"}) {
            QVERIFY2(result.json()[key].toDouble() > 0, key);
        }
        QCOMPARE(result.json()["model_sha256"].toString().size(), 64);
        QVERIFY(QFile::exists(folder.filePath("run.tacet")));
        QCOMPARE(run_cli({"federate", "demo:body", "--float", "--bits", "4"}).exit_code, 2);
        QCOMPARE(run_cli({"federate", "demo:body", "--fraction-bits", "5"}).exit_code, 2);
        QVERIFY(run_cli({"federate", "demo:body", "--period", "4"}).err.contains("no effect"));
    }

    void public_data_meets_the_targets() {
        SKIP_WITHOUT_REAL_DATA();
        const QJsonObject arem = federate("arem.zip", "arem", "--structure tan");
        QVERIFY(arem["final_accuracy"].toDouble() >= 0.733);
        QVERIFY(float_bytes(arem) >= 550 * arem["bytes"].toDouble());
        for (const QString options : {"--partition label --skew 1", "--partition group", "--bits 3"}) {
            const QJsonObject other = federate("arem.zip", "arem", "--structure tan " + options);
            QVERIFY(other["final_accuracy"].toDouble() >= arem["final_accuracy"].toDouble() - 0.02);
        }
        const QJsonObject settled = federate("arem.zip", "arem", "--structure tan --method settled --bits 3");
        QVERIFY(settled["final_accuracy"].toDouble() >= 0.72);
        QVERIFY(float_bytes(settled) >= 193 * settled["bytes"].toDouble());

        const QJsonObject cover = federate("covertype-subset.zip", "covertype", "--structure tan");
        QVERIFY(cover["final_accuracy"].toDouble() >= 0.70);
        QVERIFY(float_bytes(cover) >= 1150 * cover["bytes"].toDouble());

        const double fine =
            federate("dota2.zip", "dota2", "--structure star --bits 8")["final_accuracy"].toDouble();
        const QJsonObject regular =
            federate("dota2.zip", "dota2", "--structure star --float --sync periodic");
        QVERIFY(fine >= 0.585 && fine >= regular["final_accuracy"].toDouble() - 0.01);
    }
};

QTEST_GUILESS_MAIN(SimulationTest)
#include "simulation_test.moc"
