// A learner that reads a serial port, for which a pseudo-terminal stands in.
#include "fixtures.h"

#include <QScopeGuard>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

using namespace tacet;
using namespace tacet::fleet;
using namespace tacet::fleet::testing;

namespace {

// Four lines that a port may deliver between good ones.
const QByteArray bad_lines = "1,2\xFF,3,4,class 1\n1,\"2,3,4,class 1\n1,2,3,4,cla1,2,3,4,class "
                             "1\r\n\x1B[0;31mE (5) i2c: timeout\x1B[0m\n";

QByteArray without_header(const QByteArray& text) {
    return text.mid(text.indexOf('\n') + 1);
}

} // namespace

class SerialTest : public QObject {
    Q_OBJECT

private slots:
    void noise_changes_no_sample_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::addColumn<int>("skipped");
        QTest::newRow("header") << QByteArray("a,b,c,d,label\r\n") << 0;
        QTest::newRow("no header") << QByteArray() << 0;
        QTest::newRow("opened in mid-line") << QByteArray("5,0.2,0.3,class 1\n") << 1;
        QTest::newRow("boot") << QByteArray(
                                     "\xE0\x80rl\nrst cause:2, boot mode:(3,6)\nready\na,b,c,d,label\n")
                              << 3;
    }

    void noise_changes_no_sample() {
        QFETCH(QByteArray, start);
        QFETCH(int, skipped);
        const Fleet fleet;
        const federated::FederatedModel& model = fleet.run.model;
        const QByteArray first = without_header(table(20, 2));
        const QByteArray second = without_header(table(20, 3));
        write_file(fleet.path("clean.csv").toStdString(), table(20, 2) + second);
        const Samples clean = read_samples({fleet.path("clean.csv").toStdString(), fleet.source.recipe},
                                           model.input, model.classes);

        SampleStream lines(fleet.source.recipe, model.input, model.classes, true);
        std::vector<std::int16_t> features;
        for (const char byte : start + first + bad_lines + second) {
            std::ranges::copy(lines.feed({&byte, 1}).features, std::back_inserter(features));
        }
        QVERIFY(features == clean.features);
        QCOMPARE(lines.bad_lines(), skipped + 4);
    }

    void the_port_is_raw_at_its_baud_rate_and_bad_lines_are_counted() {
        const int device = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        auto unplug = qScopeGuard([&] { close(device); });
        QVERIFY(device >= 0 && grantpt(device) == 0 && unlockpt(device) == 0);
        Fleet fleet({{"learners", 2}, {"sync", "periodic"}, {"period", 1}, {"batch", 10}});
        fleet.broker.start();
        Bystander updates(fleet.broker.settings(), "tacet/default/up/0");
        const auto coordinator = fleet.coordinator({"--timeout", "0.2"});
        const auto learner = fleet.learner(0, {ptsname(device), "--baud", "57600"});
        learner->await("Joined the fleet");
        termios settings{};
        QCOMPARE(tcgetattr(device, &settings), 0);
        QCOMPARE(cfgetispeed(&settings), speed_t{B57600});

        const QByteArray text = table(15, 2) + bad_lines + without_header(table(15, 3));
        QCOMPARE(::write(device, text.data(), text.size()), text.size());
        updates.await([&] {
            return std::ranges::count_if(updates.heard, [](const Delivery& delivery) {
                       return (delivery.payload.front() & 15) == TACET_WIRE_UPDATE;
                   }) >= 3;
        });
        char echo = 0;
        QCOMPARE(::read(device, &echo, 1), -1);
        learner->signal(SIGTERM);
        const QJsonObject result = learner->result();
        QCOMPARE(result["samples"], 30);
        QCOMPARE(result["skipped_lines"], 4);

        const auto again = fleet.learner(0, {ptsname(device)});
        again->await("Joined the fleet");
        unplug.dismiss();
        close(device);
        again->result();
        QVERIFY(again->says("serial port has gone"));
    }
};

QTEST_GUILESS_MAIN(SerialTest)
#include "serial_test.moc"
