#include "data/source.h"
#include "gating/random_model.h"
#include "gating/studies/frontier.h"
#include "gating/studies/recovery.h"
#include "gating/train/subsets.h"
#include "testing.h"

#include <atomic>
#include <numeric>
#include <set>

using namespace tacet;
using namespace tacet::gating;

namespace {

thread_local std::int64_t allocations = 0;

// Each device knows two of the eight classes, so one transmission a sample is enough.
const Dataset& clusters() {
    static const Dataset data = testing::clustered_data({6, 6, 6, 6}, 8, 9000);
    return data;
}

GatingSettings parsed(const QString& options) {
    GatingSettings settings{.steps = 1500};
    for (const QString& option : options.split(' ', Qt::SkipEmptyParts)) {
        find_setting(settings.fields(), option.section('=', 0, 0).toStdString())
            .parse(option.section('=', 1).toStdString());
    }
    return settings;
}

QJsonValue timeless(GatingRun run) {
    run.train_seconds = 0;
    return to_json(run);
}

} // namespace

// Every allocation ends in one of these, be it by new, aligned new or Eigen. The sanitizers have their own.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// NOLINTBEGIN(bugprone-reserved-identifier, readability-*)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    ++allocations;
    return __libc_memalign(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)
#endif

class TrainingTest : public QObject {
    Q_OBJECT

private slots:
    void meets_the_budget_data() {
        QTest::addColumn<double>("least_accuracy");
        for (const char* options :
             {"saving=3", "saving=3 model=lodim", "saving=3 model=uncom", "saving=3 gates=2",
              "saving=3 budget=busiest", "saving=3 bits=3", "saving=3 bits=16", "saving=3 batch=50",
              "saving=2 method=paper", "saving=2 method=paper gate=sigmoid model=lodim",
              "saving=2 method=paper gates=2 bits=5", "saving=2 method=paper model=uncom"}) {
            QTest::newRow(options) << 0.93;
        }
        QTest::newRow("saving=8") << 0.55; // half of the samples go unheard
        QTest::newRow("saving=3 method=greedyent") << 0.9;
        QTest::newRow("saving=2 method=limbase") << 0.55;
    }

    void meets_the_budget() {
        QFETCH(double, least_accuracy);
        const GatingSettings settings = parsed(QTest::currentDataTag());
        const GatingRun run = train(clusters(), settings, 2);
        const double saving = settings.budget == Budget::busiest ? run.busiest_saving : run.saving;
        const std::string figures = fmt::format("{} ({}) at {}", run.accuracy, run.float_accuracy, saving);
        QVERIFY2(std::abs(saving / *settings.saving - 1) < 0.06, figures.c_str());
        QVERIFY2(run.accuracy > least_accuracy, figures.c_str());
        QVERIFY2(run.accuracy > run.float_accuracy - (settings.bits < 8 ? 0.03 : 0.005), figures.c_str());
        QCOMPARE(to_json(from_json<GatingRun>(to_json(run))), to_json(run));
    }

    void figures_are_the_device_codes() {
        const Dataset& data = clusters();
        const GatingRun run = train(data, parsed("lambda=0.1 bits=4"), 2);
        std::vector<std::int32_t> confusion(64);
        int right = 0;
        int right_without_first = 0;
        int sent = 0;
        GatedModel deaf = run.model;
        deaf.devices[0].threshold = TACET_DENSE_LIMIT;
        for (const int sample : data.test) {
            const Prediction prediction = run.model.predict(data.features_of(sample));
            ++confusion[8 * data.labels[sample] + prediction.label];
            right += prediction.label == data.labels[sample];
            right_without_first += deaf.predict(data.features_of(sample)).label == data.labels[sample];
            sent += static_cast<int>(
                std::ranges::count(prediction.messages, false, &std::vector<std::uint8_t>::empty));
        }
        const auto count = static_cast<double>(data.test.size());
        QCOMPARE(run.accuracy, right / count);
        QCOMPARE(run.saving, 4 * count / sent);
        QVERIFY(run.confusion == confusion);
        QCOMPARE(run.dead_device_accuracy[0], right_without_first / count);
        QCOMPARE(run.packet_loss.front().accuracy, run.accuracy);
        QVERIFY(run.packet_loss.back().accuracy < run.accuracy - 0.2);
        for (int label = 0; label < 8; ++label) {
            QVERIFY(run.class_rates[label][label % 4] > 0.4);
            QVERIFY(run.class_rates[label][(label + 1) % 4] < 0.2);
        }
        QVERIFY(!run.fixed_subset || !run.fixed_subset->as_good);
    }

    void lambda_is_a_price() {
        const Dataset data = make_dataset(read_table({"demo:body"}), 1);
        const auto at = [&](const char* options) {
            return train(data, parsed(QString("method=hard steps=600 ") + options), 2);
        };
        QVERIFY(at("lambda=0.003").saving * 2 < at("lambda=0.3").saving);
        QVERIFY(!at("saving=2.5").price());
    }

    void a_dear_message_is_sent_less() {
        // Either of the first two devices can tell the classes apart.
        const Dataset data = testing::clustered_data({3, 3, 3}, 2, 3000);
        const auto rates = [&](const char* prices) {
            return train(data, parsed(QString("lambda=0.1 steps=600 message-prices=") + prices), 2)
                .transmit_rates;
        };
        const std::vector<double> first_dear = rates("30,1,1");
        const std::vector<double> second_dear = rates("1,30,1");
        QVERIFY(first_dear[0] < first_dear[1] / 1.5);
        QVERIFY(second_dear[1] < second_dear[0] / 1.5);
        VERIFY_REFUSED(rates("1,2"), "3 devices");
    }

    void chooses_a_price_that_keeps_a_weak_signal() {
        // The label follows the readings in only a fifth of the samples, which is worth 0.02 nats.
        Dataset data = testing::clustered_data({3, 3}, 2, 15'000);
        Random random(1);
        for (int& label : data.labels) {
            label = random.below(5) == 0 ? label : static_cast<int>(random.below(2));
        }
        QVERIFY(train(data, parsed("lambda=0.1"), 2).scores().no_better_than_majority);
        const GatingRun chosen = train(data, parsed(""), 2);
        QVERIFY(chosen.accuracy > 0.57 && chosen.saving > 1.9);
        QCOMPARE(chosen.resolved->lambda, chosen.price());
        QCOMPARE(to_json(train(data, *chosen.resolved, 2).model), to_json(chosen.model));
    }

    void rare_classes_count_for_more() {
        // One sample in fifty is of the second class, and lies two deviations from the rest.
        Dataset data = testing::clustered_data({1}, 2, 15'000);
        Random random(1);
        for (std::size_t sample = 0; sample < data.labels.size(); ++sample) {
            data.labels[sample] = random.below(50) == 0 ? 1 : 0;
            data.features[sample] =
                static_cast<std::int16_t>(500 * (2 * data.labels[sample] + random.normal()));
        }
        const ClassScores weighted = train(data, parsed(""), 2).scores();
        const ClassScores plain = train(data, parsed("class-weights=none"), 2).scores();
        QVERIFY(weighted.recall[1] > 0.65 && weighted.balanced_accuracy > 0.77);
        QVERIFY(plain.recall[1] < 0.4 && plain.accuracy > 0.97);
        QCOMPARE(from_json<GatingSettings>(QJsonObject()).class_weights,
                 ClassWeights::none); // Older files lack the key.
    }

    void finds_one_telling_sensor_among_many() {
        Dataset data = testing::clustered_data(std::vector(500, 1), 2, 900);
        for (std::size_t sample = 0; sample < data.labels.size(); ++sample) {
            data.features[500 * sample] = data.features[500 * sample + 1] = 0;
            data.features[500 * sample + 321] += static_cast<std::int16_t>(2500 * data.labels[sample]);
        }
        const GatingRun run = train(data, parsed("method=limbase saving=500 steps=300"), 2);
        QCOMPARE(run.fixed_subset->devices, Subset{321});
        QVERIFY(run.accuracy > 0.95);
        QVERIFY(run.fixed_subset->sentence.find("partial") != std::string::npos);
    }

    void a_few_failed_readings_do_not_spoil_the_rest() {
        Dataset data = testing::clustered_data(std::vector(2, 3), 2, 3000);
        const double clean = train(data, parsed("steps=400 lambda=0.1"), 2).accuracy;
        for (std::int16_t& feature : data.features) {
            feature /= 64; // as the front end scales a channel with such readings
        }
        for (std::size_t sample = 0; sample < data.labels.size(); sample += 97) {
            std::fill_n(&data.features[6 * sample], 6, TACET_INPUT_MAX);
        }
        QVERIFY(train(data, parsed("steps=400 lambda=0.1"), 2).accuracy > clean - 0.03);
    }

    void says_when_fewer_sensors_would_do() {
        // Only the first two of the six devices know a class.
        const Dataset data = testing::clustered_data(std::vector(6, 3), 2, 3000);
        const GatingRun run = train(data, parsed("saving=3"), 2);
        QVERIFY(run.fixed_subset && run.fixed_subset->as_good);
        QVERIFY(run.fixed_subset->devices.front() < 2);
        QVERIFY(run.fixed_subset->sentence.find("fewer sensors") != std::string::npos);
    }

    void samples_many_subsets() {
        QCOMPARE(all_subsets(5, 2, 10).size(), 10U);
        QVERIFY(all_subsets(5, 2, 9).empty());
        // Of 15,504 subsets, only those with four of the first five devices can tell all classes apart.
        const GatingRun run =
            train(testing::clustered_data(std::vector(20, 3), 5, 3000), parsed("method=limbase saving=4"), 2);
        QVERIFY(run.fixed_subset->devices[3] < 5);
        QVERIFY(run.accuracy > 0.95);
    }

    void depends_on_the_seed_alone() {
        GatingSettings settings = parsed("steps=400 bits=4");
        const GatingRun alone = train(clusters(), settings, 1);
        int previews = 0;
        const auto look = [&](const GatingRun& preview) {
            preview.check();
            previews += preview.preview && preview.curve.back().step < preview.steps;
        };
        QCOMPARE(timeless(train(clusters(), settings, 5, {}, look)), timeless(alone));
        QVERIFY(previews > 0);
        ++settings.seed;
        QVERIFY(to_json(train(clusters(), settings, 1).model) != to_json(alone.model));
    }

    void test_samples_shape_nothing() {
        Dataset changed = clusters();
        for (const int sample : changed.test) {
            changed.labels[sample] = 0;
            std::fill_n(&changed.features[sample * 24], 24, 20'000);
        }
        const GatingSettings settings = parsed("steps=400 saving=2.5 bits=4");
        QCOMPARE(to_json(train(changed, settings, 2).model), to_json(train(clusters(), settings, 2).model));
    }

    void a_step_allocates_nothing_data() {
        QTest::addColumn<int>("unused");
        QTest::newRow("saving=2 dropout=0.1 input-noise=0.1") << 0;
        QTest::newRow("saving=2 hidden=600,300 batch=300") << 0; // These products are Eigen's.
        QTest::newRow("saving=10 method=change") << 0;
    }

    void a_step_allocates_nothing() {
        allocations = 0;
        const std::vector<char> plain(1000);
        const Floats aligned(1000);
        if (allocations == 0) {
            QSKIP("Allocations cannot be counted in this build.");
        }
        QCOMPARE(allocations, 2);

        Dataset data = clusters();
        data.clocked = true;
        const Inputs inputs(data);
        Trainer trainer(make_plan(data, parsed(QTest::currentDataTag())), inputs, 0, [] {});
        trainer.use(clusters().train);
        trainer.step(0.01, {.gate_noise = 1}, 1, false); // the first fills the noise tables
        const std::int64_t before = allocations;
        for (int step = 0; step < 20; ++step) {
            trainer.step(0.01, {.gate_noise = 1}, 1, false);
        }
        QCOMPARE(allocations - before, 0);
    }

    void survives_awkward_samples_data() {
        QTest::addColumn<int>("devices");
        QTest::addColumn<int>("samples");
        QTest::newRow("steps=1") << 3 << 300;
        QTest::newRow("steps=50 batch=1") << 3 << 2;
        QTest::newRow("steps=200 saving=2") << 1 << 300;
        QTest::newRow("steps=200 saving=1") << 3 << 300;
        QTest::newRow("steps=200 saving=1000 bits=2") << 3 << 300;
        QTest::newRow("steps=600 lambda=100") << 3 << 300;
        QTest::newRow("steps=600 lambda=100 method=paper budget=busiest") << 3 << 300;
        QTest::newRow("steps=200 lambda=0 hidden=1,1,1") << 2 << 30;
        QTest::newRow("steps=200 method=limbase saving=9") << 3 << 30;
        QTest::newRow("steps=200 method=base bits=2") << 3 << 30;
    }

    void survives_awkward_samples() {
        QFETCH(int, devices);
        QFETCH(int, samples);
        Dataset data = testing::clustered_data(std::vector(devices, 2), 3, samples);
        for (std::size_t at = 0; at < data.features.size(); at += 2) {
            data.features[at] = 7; // a constant feature
        }
        const GatingRun run = train(data, parsed(QTest::currentDataTag()), 2);
        QCOMPARE(to_json(from_json<GatingRun>(to_json(run))), to_json(run));
    }

    void stops_when_it_must() {
        QVERIFY_THROWS_EXCEPTION(JobError, train(clusters(), parsed("learning-rate=100"), 2));
        std::atomic<int> reports = 0;
        const Progress impatient([&](double, std::string_view) { return ++reports < 20; });
        QVERIFY_THROWS_EXCEPTION(Cancelled, train(clusters(), parsed("steps=10000000"), 2, impatient));
        VERIFY_REFUSED(train(clusters(), parsed("hidden=4096,4096,4096,4096"), 1), "weights");
        VERIFY_REFUSED(train(clusters(), parsed("model=uncom gates=2"), 1), "one gate");
    }

    void a_frontier_point_can_be_reproduced() {
        const auto dataset = [](int seed) { return testing::clustered_data({3, 3, 3}, 6, 900, seed); };
        int updates = 0;
        const Frontier frontier = sweep(dataset, parsed("steps=300"), {.points = 2, .seeds = 2}, 2, {},
                                        [&](const Frontier&) { ++updates; });
        QCOMPARE(frontier.points.size(), 2U + 1 + 2 + 2);
        QCOMPARE(updates, 12); // The two points of greedyent share a training.
        for (const FrontierPoint& point : frontier.points) {
            GatingSettings next = point.settings;
            ++next.seed;
            const double first = train(dataset(1), point.settings, 1).accuracy;
            const double second = train(dataset(2), next, 1).accuracy;
            if (&point == &frontier.points[5]) {
                // Its gates were moved from those of the next point.
                QVERIFY(std::abs(point.saving.mean / *point.settings.saving - 1) < 0.05);
                QVERIFY(std::abs(point.accuracy.mean - (first + second) / 2) < 0.03);
                continue;
            }
            QCOMPARE(point.accuracy.mean, (first + second) / 2);
            QCOMPARE(point.accuracy.lowest, std::min(first, second));
        }
        QCOMPARE(frontier.points[0].accuracies.size(), 2U);
    }

    void figure_3_recovers_from_nearby() {
        const std::vector<RecoveryCurve> curves = recover({.rounds = 300, .repeats = 3}, 2);
        QCOMPARE(curves[0].loss.size(), 301U);
        QVERIFY(curves[0].v_distance.back() < 1e-4 && curves[0].w_distance.back() < 1e-4);
        QVERIFY(curves[1].v_distance.back() < 1e-2 && curves[1].w_distance.back() < 1e-2);
        QVERIFY(curves[0].w_distance[50] < curves[1].w_distance[50]); // ReLU is the quicker
        QVERIFY(curves[1].w_distance[50] < curves[3].w_distance[50]); // and so is the nearer start
    }
};

QTEST_GUILESS_MAIN(TrainingTest)
#include "training_test.moc"
