#include "firmware/fixtures.h"

#include "common/theme.h"
#include "export/export_dialog.h"
#include "export/footprint_table.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSignalSpy>

using namespace tacet;
using namespace tacet::testing;
using ui::ExportDialog;
using ui::FootprintTable;

namespace {

constexpr int patience_ms = 60'000;

template <class Widget>
Widget& child(const QWidget& dialog, const char* name) {
    return *dialog.findChild<Widget*>(name);
}

void choose(const QWidget& dialog, const char* box, const QVariant& value) {
    child<QComboBox>(dialog, box).setCurrentIndex(child<QComboBox>(dialog, box).findData(value));
}

void click(const QWidget& dialog, const char* button) {
    QTest::mouseClick(&child<QPushButton>(dialog, button), Qt::LeftButton);
}

QString status(const QWidget& dialog) {
    return child<QLabel>(dialog, "status").text();
}

QString cell(const QWidget& dialog, int row, FootprintTable::Column column) {
    return child<QTableWidget>(dialog, "footprint").item(row, column)->text();
}

// Into the folder TACET_SCREENSHOTS, if that is set.
void photograph(QWidget& dialog, const QString& name) {
    if (const QString folder = qEnvironmentVariable("TACET_SCREENSHOTS"); !folder.isEmpty()) {
        QTest::qWait(100);
        QVERIFY(dialog.grab().save(folder + "/" + name + ".png"));
    }
}

} // namespace

class DialogTest : public QObject {
    Q_OBJECT

private slots:
    void init() { ui::apply_theme(ui::Theme::light); }

    void exports_and_verifies_a_gated_network() {
        NEED_TARGET("avr");
        const QTemporaryDir root;
        ExportDialog dialog(gated_run());
        QSignalSpy measured(&dialog, &ExportDialog::measured);
        QSignalSpy exported(&dialog, &ExportDialog::exported);
        QSignalSpy verified(&dialog, &ExportDialog::verified);
        dialog.set_name("My robot");
        dialog.show();
        QVERIFY(measured.wait(patience_ms));
        QVERIFY(cell(dialog, 0, FootprintTable::flash).endsWith(" of 32 KB"));
        QVERIFY(cell(dialog, 0, FootprintTable::ram).contains("+ stack"));
        QVERIFY(child<QLabel>(dialog, "fidelity").text().contains("floating point"));
        auto& table = child<QTableWidget>(dialog, "footprint");
        table.selectRow(table.rowCount() - 1);
        QVERIFY(child<QPlainTextEdit>(dialog, "header").toPlainText().contains("my_robot_centre_classify"));
        photograph(dialog, "measured");

        child<QLineEdit>(dialog, "folder").setText(root.filePath("robot"));
        choose(dialog, "packaging", static_cast<int>(firmware::Packaging::arduino));
        click(dialog, "export");
        QVERIFY(exported.wait(patience_ms));
        QVERIFY(QFileInfo::exists(root.filePath("robot/library.properties")));
        QVERIFY(!QFileInfo::exists(root.filePath("robot/CMakeLists.txt")));

        click(dialog, "verify");
        QVERIFY(verified.wait(patience_ms));
        QVERIFY2(verified.last()[0].toBool(), qPrintable(status(dialog)));
        QVERIFY(cell(dialog, 0, FootprintTable::speed).contains(" ms"));
        QVERIFY(cell(dialog, 0, FootprintTable::verdict).endsWith(" vectors match"));
        photograph(dialog, "verified");

        // It is the folder that is verified, not a copy.
        write_file(root.filePath("robot/src/my_robot_centre.h").toStdString(), "#error broken\n");
        choose(dialog, "only", "centre");
        click(dialog, "verify");
        QVERIFY(verified.wait(patience_ms));
        QVERIFY(!verified.last()[0].toBool());
    }

    void shows_that_a_learner_is_too_large_for_one_chip_and_fits_another() {
        NEED_TARGET("avr");
        ui::apply_theme(ui::Theme::dark);
        ExportDialog dialog(federated::simulate(
            load("demo:gaussians-a"), {.structure = federated::Structure::tan, .bits = 8, .bins = 24}, 0));
        QSignalSpy measured(&dialog, &ExportDialog::measured);
        QSignalSpy verified(&dialog, &ExportDialog::verified);
        dialog.show();
        QVERIFY(measured.wait(patience_ms));
        QCOMPARE(cell(dialog, 0, FootprintTable::verdict), "Too large");
        QVERIFY(status(dialog).contains("bytes of RAM"));
        QVERIFY(child<QLabel>(dialog, "fidelity").text().contains("floating point"));
        photograph(dialog, "too-large");
        choose(dialog, "target", "host");
        click(dialog, "verify");
        QVERIFY(verified.wait(patience_ms));
        QVERIFY(verified.last()[0].toBool());
    }

    void offers_boards_and_their_chips() {
        ExportDialog dialog(
            gating::train(load("demo:board"),
                          {.lambda = 0, .steps = 50, .encoder = gating::Encoder::features, .copies = 0}, 0));
        QSignalSpy exported(&dialog, &ExportDialog::exported);
        const QTemporaryDir root;
        dialog.show();
        QVERIFY(!child<QLineEdit>(dialog, "units").isEnabled());
        choose(dialog, "board", "xiao-sense");
        QCOMPARE(child<QComboBox>(dialog, "target").currentData(), "cortex-m4");
        QTest::keyClicks(&child<QLineEdit>(dialog, "units"), "g, dps");
        child<QLineEdit>(dialog, "folder").setText(root.path());
        click(dialog, "export");
        QVERIFY(exported.wait(patience_ms));
        photograph(dialog, "board");
        QVERIFY(read_file(root.filePath("examples/Device/Device.ino").toStdString()).contains("<LSM6DS3.h>"));
    }

    void says_why_it_cannot_export() {
        ExportDialog floating(federated::simulate(load("demo:gaussians-a"), {.floating = true}, 0));
        QTRY_VERIFY(status(floating).contains("cannot be exported"));
        QTRY_VERIFY(!child<QPushButton>(floating, "export").isEnabled());
        floating.show();
        photograph(floating, "floating");

        const QTemporaryDir root;
        write_file(root.filePath("README.md").toStdString(), "mine");
        ExportDialog dialog(federated_run());
        QSignalSpy measured(&dialog, &ExportDialog::measured);
        child<QLineEdit>(dialog, "folder").setText(root.path());
        click(dialog, "export");
        QVERIFY(measured.wait(patience_ms));
        QTRY_VERIFY(status(dialog).contains("in the way"));
        QCOMPARE(read_file(root.filePath("README.md").toStdString()), "mine");
    }

    void closing_cancels_the_work() {
        auto dialog = std::make_unique<ExportDialog>(gated_run());
        QSignalSpy verified(dialog.get(), &ExportDialog::verified);
        click(*dialog, "verify");
        QTest::qWait(100);
        dialog->reject();
        QVERIFY(!verified.wait(300));
        dialog.reset();
    }
};

QTEST_MAIN(DialogTest)
#include "dialog_test.moc"
