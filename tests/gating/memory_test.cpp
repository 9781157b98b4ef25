// Gates with memory: training on simulated recordings.
#include "gating/model/replay.h"
#include "gating/random_model.h"
#include "gating/studies/frontier.h"
#include "testing.h"

#include <atomic>
#include <numeric>

using namespace tacet;
using namespace tacet::gating;

namespace {

constexpr int recording_samples = 600;

// Twelve recordings, of which the last three are held out. A class lasts about `run` samples, and classes
// come in a fixed order. Each of three devices sees one of the four classes, faintly.
Dataset recordings(int run, int seed = 1) {
    Dataset data{.summary = {.name = "simulated", .split = "group"},
                 .split = SplitKind::group,
                 .input = testing::plain_input({2, 2, 2}),
                 .classes = {"a", "b", "c", "d"},
                 .clocked = true};
    Random random(seed);
    for (int sample = 0, label = 0; sample < 12 * recording_samples; ++sample) {
        const int group = sample / recording_samples;
        const bool first = sample % recording_samples == 0;
        label = (label + (first || (run < recording_samples && random.below(run) == 0) ? 1 : 0)) % 4;
        if (first) {
            data.breaks.push_back(sample);
        }
        data.labels.push_back(label);
        data.groups.push_back(group);
        (group < 9 ? data.train : data.test).push_back(sample);
        for (int feature = 0; feature < 6; ++feature) {
            data.features.push_back(
                static_cast<std::int16_t>(500 * ((feature / 2 == label ? 2.2 : 0) + random.normal())));
        }
    }
    return data;
}

const Dataset& slow() {
    static const Dataset data = recordings(50);
    return data;
}

const GatingRun& trained() {
    static const GatingRun run = train(slow(), {.saving = 12, .steps = 600}, 2);
    return run;
}

} // namespace

class MemoryTest : public QObject {
    Q_OBJECT

private slots:
    void other_bits_keep_the_choices_and_train_only_once_more() {
        const Dataset data = recordings(50, 2);
        const auto run_at = [&](int bits) {
            std::atomic<int> reports = 0; // They come at even intervals of work.
            const GatingRun run = train(data, {.bits = bits, .steps = 300}, 2,
                                        Progress([&](double, std::string_view) { return ++reports > 0; }));
            return std::pair{run, reports.load()};
        };
        const auto [wide, first_work] = run_at(8);
        const auto [narrow, later_work] = run_at(3);
        QCOMPARE(narrow.lambda, wide.lambda);
        QCOMPARE(to_json(narrow.choice), to_json(wide.choice));
        QVERIFY(wide.choice && wide.choice->chosen != wide.choice->second);
        QVERIFY(later_work < first_work);
    }

    // One feature of each device tells the class by passing a threshold. The other is constant.
    void thresholds_read_only_the_features_that_tell() {
        Dataset data = recordings(50);
        Random random(1);
        for (std::size_t sample = 0; sample < data.labels.size(); ++sample) {
            for (int device = 0; device < 3; ++device) {
                std::int16_t* features = &data.features[6 * sample + 2 * device];
                features[0] = static_cast<std::int16_t>((data.labels[sample] == device ? 600 : 0) +
                                                        150 * random.normal());
                features[1] = 0;
            }
        }
        const GatingRun run = train(
            data, {.lambda = 0.01, .method = Method::change, .steps = 300, .encoder = Encoder::thresholds},
            2);
        QVERIFY2(run.accuracy > 0.95, fmt::format("{}", run.accuracy).c_str());
        QVERIFY(std::abs(run.accuracy - run.float_accuracy) < 0.01);
        QCOMPARE(run.model.features_read(), (std::vector{true, false, true, false, true, false}));
        QCOMPARE(to_json(from_json<GatingRun>(to_json(run))), to_json(run));
    }

    void open_gates_are_no_worse_than_gated_ones() {
        const GatingRun open = train(slow(), {.method = Method::open, .steps = 600}, 2);
        QCOMPARE(open.saving, 1.0);
        QVERIFY(open.accuracy >= trained().accuracy);
    }

    void change_beats_a_timer_and_a_gate_without_memory() {
        const GatingRun& run = trained();
        const GatingRun timer = train(slow(), {.saving = 12, .method = Method::timer, .steps = 600}, 2);
        const GatingRun hard = train(slow(), {.saving = 12, .method = Method::hard, .steps = 600}, 2);
        const std::string figures = fmt::format("{} at {}; {} at {}; {}", run.accuracy, run.saving,
                                                timer.accuracy, timer.saving, hard.accuracy);
        QCOMPARE(run.method(), Method::change);
        QVERIFY2(run.saving > 11.5 && run.saving < 16 && std::abs(timer.saving - 12) < 0.3, figures.c_str());
        QVERIFY2(run.accuracy > 0.9 && run.accuracy > timer.accuracy + 0.04 &&
                     timer.accuracy > hard.accuracy + 0.1,
                 figures.c_str());
        QVERIFY(std::abs(run.accuracy - run.float_accuracy) < 0.015);
        QVERIFY(run.timer && run.timer->validation_accuracy < run.timer->change_validation_accuracy);
        QCOMPARE(to_json(from_json<GatingRun>(to_json(run))), to_json(run));
    }

    void figures_are_those_of_the_stream() {
        const GatingRun& run = trained();
        const int heartbeat = *run.resolved->heartbeat;
        Runner runner(run.model);
        int right = 0;
        int sent = 0;
        for (const int sample : slow().test) {
            if (sample % recording_samples == 0) {
                runner.restart();
            }
            right += runner.predict(slow().features_of(sample)) == slow().labels[sample] ? 1 : 0;
            for (int device = 0; device < 3; ++device) {
                sent += runner.spoke(device) ? 1 : 0;
                QVERIFY(runner.age(device) >= 0 && runner.age(device) < heartbeat);
            }
        }
        QCOMPARE(run.accuracy, 1.0 * right / slow().test.size());
        QCOMPARE(run.saving, 3.0 * slow().test.size() / sent);
    }

    void acknowledgements_mend_most_of_a_loss() {
        const GatingRun& run = trained();
        const auto loss = [&](double accuracy) { return run.accuracy - accuracy; };
        QVERIFY(loss(run.packet_loss[4].accuracy) > 0.04);
        QVERIFY(loss(run.acknowledged_loss->at(4).accuracy) < loss(run.packet_loss[4].accuracy) / 2);
        QVERIFY(loss(run.delay->back().accuracy) > 0.02 && loss(run.out_of_phase->back().accuracy) < 0.02);
        // A dead device can hide one class of the four, and no more.
        QVERIFY(std::ranges::min(run.dead_device_accuracy) > 0.58);
    }

    void meets_other_budgets_data() {
        QTest::addColumn<GatingSettings>("settings");
        QTest::newRow("busiest") << GatingSettings{.saving = 12, .budget = Budget::busiest};
        QTest::newRow("4 bits") << GatingSettings{.saving = 12, .bits = 4};
        QTest::newRow("lodim") << GatingSettings{.saving = 12, .model = Model::lodim};
        QTest::newRow("heartbeat") << GatingSettings{.saving = 8, .heartbeat = 16};
    }

    void meets_other_budgets() {
        QFETCH(GatingSettings, settings);
        settings.method = Method::change;
        settings.steps = 600;
        const GatingRun run = train(slow(), settings, 2);
        const double saving = settings.budget == Budget::busiest ? run.busiest_saving : run.saving;
        QVERIFY2(run.accuracy > 0.88 && saving > 0.9 * *settings.saving && saving < 1.35 * *settings.saving,
                 fmt::format("{} at {}", run.accuracy, saving).c_str());
    }

    void lambda_is_a_price() {
        const auto saving_at = [](double lambda) {
            return train(slow(), {.lambda = lambda, .method = Method::change, .steps = 400}, 2).saving;
        };
        QVERIFY(saving_at(0.5) > 2 * saving_at(0.01));
    }

    void depends_on_the_seed_and_the_training_samples_alone() {
        Dataset changed = slow();
        for (const int sample : changed.test) {
            changed.labels[sample] = 0;
            changed.features[std::size_t{6} * sample] = 20'000;
        }
        const GatingRun watched =
            train(changed, trained().settings, 1, {}, [](const GatingRun& preview) { preview.check(); });
        QCOMPARE(to_json(watched.model), to_json(trained().model));
    }

    void needs_a_clock() {
        Dataset sorted = slow();
        sorted.clocked = false;
        QCOMPARE(train(sorted, {.saving = 4, .steps = 20}, 1).method(), Method::hard);
        VERIFY_REFUSED(train(sorted, {.method = Method::change}, 1), "clock");
    }

    void recordings_of_one_class_are_spliced() {
        const Dataset data = recordings(recording_samples);
        const GatingRun run = train(data, {.saving = 12, .steps = 200}, 2);
        QCOMPARE(trained().splice(), 0);
        QCOMPARE(run.splice(), 120);
        QVERIFY(run.stream->changes >= 5 && run.pace_sentence().find("spliced") != std::string::npos);
        std::vector<int> played = run.playlist(data).samples;
        std::ranges::sort(played);
        QCOMPARE(played, data.test);
    }

    void does_not_learn_the_order_of_classes() {
        const Playlist shuffled = make_playlist(slow(), slow().test, recording_samples, 1);
        const Trace trace = replay(trained().model, slow(), shuffled);
        int right = 0;
        for (std::size_t place = 0; place < trace.answers.size(); ++place) {
            right += trace.answers[place] == slow().labels[shuffled.samples[place]] ? 1 : 0;
        }
        QVERIFY(1.0 * right / trace.answers.size() > trained().accuracy - 0.02);
    }

    void unlabelled_samples_are_played_but_not_scored() {
        Dataset data = slow();
        const auto drop_label = [&](int sample) {
            return sample % 10 == 5 && (data.labels[sample] = -1) < 0;
        };
        std::erase_if(data.train, drop_label);
        std::erase_if(data.test, drop_label);
        const GatingRun run = train(data, trained().settings, 2);
        QCOMPARE(run.playlist(data).samples, slow().test);
        QCOMPARE(std::reduce(run.confusion.begin(), run.confusion.end()), std::ssize(data.test));
        QVERIFY(run.accuracy > trained().accuracy - 0.03);
    }

    void a_preview_moves_the_thresholds() {
        GatingSettings settings = trained().settings;
        settings.saving = 6;
        const std::optional<GatingRun> preview = preview_from(trained(), slow(), settings, 1);
        QVERIFY(preview && preview->preview && std::abs(preview->saving / 6 - 1) < 0.2);
        QCOMPARE(to_json(preview->model.fusion), to_json(trained().model.fusion));
        settings.bits = 4;
        QVERIFY(!preview_from(trained(), slow(), settings, 1));
    }

    void the_frontier_of_a_recording_has_a_timer() {
        const Frontier frontier =
            sweep([](int seed) { return recordings(50, seed); }, {.steps = 60}, {.points = 2, .seeds = 1}, 2);
        QCOMPARE(frontier.points[0].settings.method, Method::change);
        QCOMPARE(frontier.points[2].settings.method, Method::timer);
        QVERIFY(frontier.sentence.find("beats") == std::string::npos); // One seed shows nothing.
        QCOMPARE(to_json(from_json<Frontier>(to_json(frontier))), to_json(frontier));
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
