// Every window feature and the logarithmic scale, on every chip.
#include "firmware/fixtures.h"

#include "energy/runs.h"
#include "support/random.h"

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

// One device with three channels, of which the last is a light sensor. The classes differ in their rhythm.
Dataset rhythms(int stride) {
    std::string text = "hip_x,hip_y,hip_light,label\n";
    Random random(1);
    for (int row = 0; row < 12'288; ++row) {
        const int label = row / 512 % 3;
        const double wave = std::sin(row * 0.3 * (1 + 2 * label));
        const double noise = random.normal() / 4;
        text += fmt::format("{:.3f},{:.3f},{:.1f},c{}\n", wave + noise, (label - 1) * wave + 2 * noise,
                            std::exp(11 * random.uniform()), label);
    }
    const QTemporaryDir folder;
    const std::string path = folder.filePath("rhythms.csv").toStdString();
    write_file(path, QByteArray::fromStdString(text));
    return load(path, {{"window", 128}, {"stride", stride}, {"features", "all"}});
}

const gating::GatingRun& rhythm_run(int stride) {
    static std::map<int, gating::GatingRun> runs;
    if (!runs.contains(stride)) {
        runs[stride] = gating::train(rhythms(stride),
                                     {.lambda = 0.01, .steps = 100, .encoder = gating::Encoder::features}, 0);
    }
    return runs[stride];
}

} // namespace

class FeaturesTest : public QObject {
    Q_OBJECT

private slots:
    void every_chip_matches_the_desktop_data() {
        QTest::addColumn<QString>("target");
        for (const Target& target : targets()) {
            QTest::newRow(target.name.c_str()) << QString::fromStdString(target.name);
        }
    }

    void every_chip_matches_the_desktop() {
        QFETCH(QString, target);
        NEED_TARGET(target.toStdString());
        const gating::GatingRun& run = rhythm_run(64);
        QVERIFY(run.model.input.devices[0].channels[2].logarithm);
        QCOMPARE(run.model.input.statistics, every_feature());
        Bundle bundle = make_bundle(run, {});
        bundle.manifest.programs.resize(1);
        const Report report = Exported(bundle).verify(target.toStdString());
        VERIFY_PASSED(report);
        if (target == "cortex-m4") {
            // The first cost is of a row that ends a window, and the last of one that does not.
            const std::vector<std::int64_t>& costs = report.programs[0].costs;
            const energy::Workload work = energy::gated_network(run.model, {1.0}).devices[0];
            const double ratio = (work.operations + work.message_operations) /
                                 static_cast<double>(costs.front() + 63 * costs.back());
            qInfo("estimated over counted: %.2f", ratio);
            QVERIFY(ratio > 1 / 1.3 && ratio < 1.3);
        }
    }

    void three_channels_fit_an_atmega328p() {
        NEED_TARGET("avr");
        for (const int stride : {64, 32}) {
            Bundle bundle = make_bundle(rhythm_run(stride), {});
            bundle.manifest.programs.resize(1);
            const Report report = Exported(bundle).verify("avr");
            VERIFY_PASSED(report);
            const ProgramReport& device = report.programs[0];
            qInfo("%s",
                  fmt::format("stride {}: flash {}, RAM {}", stride, device.flash_bytes, device.ram_bytes)
                      .c_str());
            // The board holds the centre too, and leaves room for a bootloader and a serial port.
            QVERIFY(device.flash_bytes <= 28 * 1024 && device.ram_bytes <= 2048 - 256);
        }
    }
};

QTEST_GUILESS_MAIN(FeaturesTest)
#include "features_test.moc"
