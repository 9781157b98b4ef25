// The Label dialog opens a file whatever its recipe says of the label.
#include "live/label_dialog.h"
#include "support/files.h"

#include <QComboBox>
#include <QTemporaryDir>
#include <QTest>

using namespace tacet;

class LabelTest : public QObject {
    Q_OBJECT

private slots:
    void a_file_opens_data() {
        QTest::addColumn<QJsonObject>("recipe");
        QTest::newRow("guessed") << QJsonObject();
        QTest::newRow("named") << QJsonObject{{"label", "state"}};
        QTest::newRow("none") << QJsonObject{{"label", "@none"}};
    }

    void a_file_opens() {
        QFETCH(QJsonObject, recipe);
        QByteArray csv = "time,x,state\n";
        for (int row = 0; row < 200; ++row) {
            csv +=
                QString("%1,%2,%3\n").arg(0.02 * row).arg(row % 7).arg(row < 100 ? "rest" : "run").toUtf8();
        }
        const QTemporaryDir folder;
        const std::string path = folder.filePath("log.csv").toStdString();
        write_file(path, csv);
        const ui::LabelDialog dialog({path, recipe}, {});
        QTRY_COMPARE_WITH_TIMEOUT(dialog.findChild<QComboBox*>("recordings")->count(), 1, 60'000);
        QVERIFY(dialog.source().recipe.size() <= recipe.size());
    }
};

QTEST_MAIN(LabelTest)
#include "label_test.moc"
