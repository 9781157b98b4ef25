// Random models of every shape, exported and run under the address and undefined-behaviour sanitizers.
// TACET_RANDOM_MODELS sets how many of each kind.
#include "firmware/fixtures.h"

#include "data/samples/channels.h"
#include "gating/random_model.h"

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

class Dice : public Random {
public:
    using Random::Random;
    int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
};

// Windows that overlap, touch or leave gaps, raw or summarised, over numbers and categories.
InputSpec random_input(Dice& dice) {
    InputSpec input{.window_length = dice.between(0, 3) == 0 ? 1 : dice.between(2, 9),
                    .window_stride = dice.between(0, 2) == 0 ? 1 : dice.between(2, 10),
                    .statistics = dice.between(0, 1) * dice.between(1, every_feature())};
    input.devices.resize(dice.between(1, 3));
    for (DeviceInput& device : input.devices) {
        device.channels.resize(dice.between(1, 3));
        for (Channel& channel : device.channels) {
            channel.categories.resize(dice.between(0, 3) == 0 ? dice.between(1, 4) : 0);
            channel.offset = dice.between(-1000, 1000);
            channel.exponent = dice.between(-2, 2);
            if (dice.between(0, 3) == 0) {
                channel.logarithm = Logarithm{dice.between(0, 12), dice.between(0, 1) == 0};
            }
        }
        pair_channels(device);
    }
    return input;
}

gating::GatingRun run_of(gating::GatedModel model) {
    gating::GatingRun run{.model = std::move(model)};
    run.transmit_rates.assign(run.model.devices.size(), 0.5);
    return run;
}

// Every device sends its features nearly as they are, so any slip of the windows shows in a message.
gating::GatedModel forwarding_model(const InputSpec& input) {
    gating::GatedModel model{.input = input, .classes = {"a", "b"}, .bits = 14};
    for (int device = 0; device < std::ssize(input.devices); ++device) {
        gating::DeviceModel& tables = model.devices.emplace_back(gating::GateKind::always);
        for (int feature = 0; feature < input.feature_count(device); ++feature) {
            gating::append_scale(tables.standardise, 0, 0.25);
            gating::append_scale(tables.encode, 0, 1);
            gating::append_scale(tables.decode, 0, 1);
        }
    }
    gating::Layer& layer = model.fusion.emplace_back();
    for (const int weight : {1, -1}) {
        layer.append_row(std::vector<int>(input.feature_count(), weight), model.bits);
        gating::append_scale(layer.scales, 0, 0.1);
    }
    return model;
}

federated::FederatedRun random_learner(Dice& dice, int number) {
    using namespace federated;
    FederatedRun run;
    FederatedModel& model = run.model;
    model.input = random_input(dice);
    model.classes.resize(dice.between(2, 4));
    model.structure = static_cast<Structure>(dice.between(1, 3));
    model.bits = dice.between(1, 16);
    model.fraction_bits = dice.between(0, std::min(model.bits, max_fraction_bits));
    model.smoothing = dice.between(1, 50);
    model.rules = {.method = static_cast<Method>(dice.between(0, 1)),
                   .protocol = static_cast<Protocol>(number % 3),
                   .sync = static_cast<Sync>(dice.between(0, 2)),
                   .rounding = static_cast<Rounding>(1 + number / 3 % 3),
                   .learners = dice.between(2, 6),
                   .batch = dice.between(1, 12),
                   .period = dice.between(1, 3),
                   .iterations = dice.between(1, 3),
                   .memory = dice.between(0, 1) * dice.between(50, 200),
                   .threshold = static_cast<double>(dice.between(0, 50))};
    std::vector<int> path{-1}; // the nodes that may take a child, to keep the order depth first
    for (int left = dice.between(1, 6); left > 0; --left) {
        path.resize(model.structure == Structure::star ? 1 : dice.between(1, static_cast<int>(path.size())));
        Node node{dice.between(0, model.input.feature_count() - 1), path.back()};
        for (int cut = dice.between(-3000, 0); cut < 3000 && node.cuts.size() < 5;
             cut += dice.between(1, 2500)) {
            node.cuts.push_back(static_cast<std::int16_t>(cut));
        }
        path.push_back(static_cast<int>(model.nodes.size()));
        model.nodes.push_back(node);
    }
    model.clear();
    std::ranges::generate(model.parameters, [&] { return dice.between(0, (1 << model.bits) - 1); });
    std::ranges::generate(model.counts, [&] { return dice.between(0, 1000); });
    model.count_scale = dice.between(0, TACET_COUNT_MAX_SCALE);
    return run;
}

} // namespace

class RandomTest : public QObject {
    Q_OBJECT

private slots:
    void self_tests_pass_under_sanitizers_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<int>("seed");
        const int asked = qEnvironmentVariableIntValue("TACET_RANDOM_MODELS");
        for (const char* kind : {"gates", "memory", "windows", "learner"}) {
            for (int seed = 0; seed < (asked > 0 ? asked : kind == std::string("learner") ? 9 : 5); ++seed) {
                QTest::addRow("%s %d", kind, seed) << kind << seed;
            }
        }
    }

    // TACET_RANDOM_TARGET also runs each model on that chip.
    void self_tests_pass_under_sanitizers() {
        QFETCH(QString, kind);
        QFETCH(int, seed);
        Dice dice(seed, kind.size());
        const auto gated_model = [&] {
            const int bits = 2 + seed * 7 % 15;
            return kind == "windows" ? forwarding_model(random_input(dice))
                                     : random_model(seed, bits, kind == "memory");
        };
        const Bundle bundle = kind == "learner" ? make_bundle(random_learner(dice, seed), {})
                                                : make_bundle(run_of(gated_model()), {});
        const Exported exported(bundle);
        const QString program = exported.scratch("selftest");
        QStringList command{"cc",
                            "-std=c99",
                            "-fsanitize=address,undefined",
                            "-fno-sanitize-recover=all",
                            "-I" + exported.file("src"),
                            "-o",
                            program,
                            exported.file("extras/selftest/main.c")};
        for (const Program& part : bundle.manifest.programs) {
            command << exported.file(selftest_path(part));
        }
        VERIFY_RAN(command + strict_flags());
        VERIFY_RAN(QStringList{program});

        if (const std::string target = qgetenv("TACET_RANDOM_TARGET").toStdString(); !target.empty()) {
            const Report report = exported.verify(target);
            QVERIFY2(report_json(report)["mismatches"] == 0, join(report.problems(), "\n").c_str());
            QVERIFY2(report.warnings.empty(), join(report.warnings, "\n").c_str());
        }
    }
};

QTEST_GUILESS_MAIN(RandomTest)
#include "random_test.moc"
