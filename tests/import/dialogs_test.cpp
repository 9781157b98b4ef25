#include "common/plot.h"
#include "data/fixtures.h"
#include "import/catalogue_dialog.h"
#include "import/download.h"
#include "import/files_model.h"
#include "import/import_dialog.h"
#include "import/preview_models.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QNetworkProxy>
#include <QPushButton>
#include <QSignalSpy>
#include <QTableView>
#include <QTcpServer>
#include <QTcpSocket>
#include <QToolButton>

using namespace tacet;
using namespace tacet::testing;
using namespace tacet::ui;

namespace {

template <class Widget>
Widget& part(const QDialog& dialog, const char* name) {
    return *dialog.findChild<Widget*>(name);
}

QString status(const QDialog& dialog) {
    return part<QLabel>(dialog, "status").text();
}

bool settle(const QDialog& dialog) {
    return QTest::qWaitFor([&] { return part<QPushButton>(dialog, "stop").isHidden(); }, 60'000);
}

void drop(QDialog& dialog, const std::vector<std::string>& paths) {
    QMimeData mime;
    QList<QUrl> urls;
    for (const std::string& path : paths) {
        urls << QUrl::fromLocalFile(qt(path));
    }
    mime.setUrls(urls);
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    QDropEvent release({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    QApplication::sendEvent(&dialog, &enter);
    QApplication::sendEvent(&dialog, &release);
}

void type(const QDialog& dialog, const char* name, const QString& text) {
    auto& line = part<QLineEdit>(dialog, name);
    line.setFocus();
    line.selectAll();
    QTest::keyClicks(&line, text);
    QTest::keyClick(&line, Qt::Key_Return);
}

// Serves gait_log() on the loopback interface, well or badly according to the path.
class Server : public QTcpServer {
public:
    int requests = 0;

    Server() {
        listen(QHostAddress::LocalHost);
        connect(this, &QTcpServer::newConnection, [this] {
            QTcpSocket* socket = nextPendingConnection();
            connect(socket, &QTcpSocket::readyRead, [this, socket] {
                if (socket->peek(1 << 16).contains("\r\n\r\n")) {
                    answer(*socket, socket->readAll().split(' ').value(1));
                }
            });
        });
    }

    std::vector<PublicSet> catalogue(const char* file) const {
        return {{.title = "Gait",
                 .licence = "CC0",
                 .url = fmt::format("http://127.0.0.1:{}/{}", serverPort(), file),
                 .megabytes = 1,
                 .rows = 180,
                 .columns = 7,
                 .classes = 3}};
    }

private:
    void answer(QTcpSocket& socket, const QByteArray& path) {
        ++requests;
        const QByteArray body =
            path == "/short.csv" ? gait_log().left(gait_log().indexOf("2024-03-05 10:02")) : gait_log();
        const QByteArray code = path == "/moved.csv"    ? "302 Found\r\nLocation: /log.csv"
                                : path == "/absent.csv" ? "404 Not Found"
                                                        : "200 OK";
        socket.write("HTTP/1.1 " + code + "\r\nConnection: close\r\nContent-Length: " +
                     QByteArray::number(body.size()) + "\r\n\r\n");
        socket.write(path == "/cut.csv" || path == "/stalled.csv" ? body.left(2000) : body);
        if (path != "/stalled.csv") {
            socket.disconnectFromHost();
        }
    }
};

bool is_empty(const Folder& folder) {
    return QDir(qt(folder.path())).isEmpty(QDir::Files | QDir::Hidden);
}

} // namespace

class DialogsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QNetworkProxy::setApplicationProxy(QNetworkProxy::NoProxy); }

    void clicks_on_a_path_name_the_class_the_person_and_the_sensor() {
        const Folder folder;
        int seed = 0;
        for (const QString move : {"stairs_up", "walk"}) {
            for (const QString person : {"anna", "bob", "cem"}) {
                for (const QString board : {"red", "blue"}) {
                    folder.add(board + "/" + move + "_" + person + ".csv", "x,y\n" + noise_rows(30, ++seed));
                }
            }
        }
        ImportDialog dialog({folder.path()});
        dialog.show();
        QVERIFY(settle(dialog));
        for (const auto& [piece, role] : {std::pair("part blue", 2), {"part anna", 1}}) {
            part<QToolButton>(dialog, piece).menu()->actions()[role]->trigger();
            QVERIFY(settle(dialog));
        }
        QCOMPARE(joined(dialog.table()->classes), "stairs_up|walk");
        QCOMPARE(joined(dialog.table()->group_names), "anna|bob|cem");
        QCOMPARE(devices_of(*dialog.table()), "blue:2|red:2");
        QCOMPARE(part<QToolButton>(dialog, "part up").text(), "up\nClass");
        QVERIFY(dialog.minimumSizeHint().height() <
                600); // A screen of 1000 pixels has 666 at a scale of 1.5.
    }

    void data_without_labels_leads_to_labelling() {
        const Folder folder;
        ImportDialog dialog({folder.add("log.csv", "x,y\n" + noise_rows(30, 1))});
        dialog.show();
        QVERIFY(settle(dialog));
        QVERIFY(part<QPushButton>(dialog, "label-here").isVisible());
        QTest::mouseClick(&part<QPushButton>(dialog, "label-here"), Qt::LeftButton);
        QCOMPARE(dialog.result(), ImportDialog::wants_labels);
    }

    void a_dropped_file_is_previewed_corrected_and_saved() {
        const Folder folder;
        ImportDialog dialog({});
        dialog.show();
        QVERIFY(!part<QPushButton>(dialog, "open").isEnabled());
        drop(dialog, {folder.add("log.csv", gait_log() + "2024-03-05 10:03:00,p6")});
        QVERIFY(settle(dialog));
        QCOMPARE(status(dialog), "180 rows, 3 classes, 2 devices. Split: 2 of 6 subjects held out.");
        QVERIFY(part<QListWidget>(dialog, "warnings").item(0)->text().contains("line 182"));
        QCOMPARE(part<Plot>(dialog, "classes").chart().grid->values,
                 (std::vector<double>{40, 20, 40, 20, 40, 20}));

        auto& view = part<QTableView>(dialog, "columns");
        QAbstractItemModel& model = *view.model();
        QCOMPARE(model.index(1, ColumnsModel::use_section).data(), "Group");
        view.selectionModel()->select(QItemSelection(model.index(3, 0), model.index(4, 3)),
                                      QItemSelectionModel::Select);
        QCOMPARE(part<Plot>(dialog, "signals").chart().series.at(1).name, "ankle_x");

        // Three edits, with no wait between them.
        model.setData(model.index(3, ColumnsModel::device_section), "hip");
        model.setData(model.index(5, ColumnsModel::use_section), "Not used");
        model.setData(model.index(1, ColumnsModel::use_section), "Not used");
        QVERIFY(settle(dialog));
        type(dialog, "window", "5");
        QVERIFY(settle(dialog) && dialog.isVisible());
        const auto table = read_table(dialog.source());
        QCOMPARE(devices_of(*table), "wrist:1|hip:2");
        QCOMPARE(table->split, SplitKind::time);
        QCOMPARE(table->samples.starts.size(), 36);

        dialog.save_recipe(qt(folder.path("recipe.json")));
        ImportDialog other({folder.path("log.csv")});
        drop(other, {folder.path("recipe.json")});
        QVERIFY(settle(other));
        QCOMPARE(make_dataset(other.table(), 1).features, make_dataset(table, 1).features);
        part<QPushButton>(dialog, "open").click();
        QCOMPARE(dialog.result(), QDialog::Accepted);
    }

    void an_error_names_the_control_that_mends_it() {
        const Folder folder;
        ImportDialog dialog({folder.add("log.csv", gait_log().replace("wrist_x", "wrist_\xB0"))});
        dialog.show();
        QVERIFY(settle(dialog) && !part<QPushButton>(dialog, "open").isEnabled());
        QVERIFY(status(dialog).contains("Encoding") && !status(dialog).contains("--"));
        type(dialog, "encoding", "windows-1252");
        QVERIFY(settle(dialog) && part<QPushButton>(dialog, "open").isEnabled());
    }

    void several_dropped_files_take_labels_from_their_names() {
        const Folder folder;
        folder.add("other.csv", noise_rows(20, 3));
        ImportDialog dialog({});
        drop(dialog,
             {folder.add("ann_walk.csv", noise_rows(20, 1)), folder.add("bob_run.csv", noise_rows(20, 2))});
        QVERIFY(settle(dialog));
        auto& label = part<QComboBox>(dialog, "label");
        emit label.activated(label.findData("@part2"));
        QVERIFY(settle(dialog));
        QCOMPARE(joined(read_table(dialog.source())->classes), "run|walk");
    }

    void joined_devices_share_a_time_axis_and_their_pairing_can_be_corrected() {
        const Folder folder;
        const auto log = [](int step) {
            std::string text = "time_ms,x\n";
            for (int time = 0; time < 4000; time += step) {
                text += fmt::format("{},{:.3f}\n", time, std::sin(time));
            }
            return QByteArray::fromStdString(text);
        };
        for (const QString subject : {"p1", "p2", "p3"}) {
            folder.add(subject + "/wrist.csv", log(100));
            folder.add(subject + (subject == "p3" ? "/foot.csv" : "/ankle.csv"), log(40));
            folder.add(subject + "/labels.csv", "start_ms,end_ms,label\n1000,2000,sit\n2000,3600,run\n");
        }
        ImportDialog dialog({folder.path()});
        QVERIFY(settle(dialog));
        QCOMPARE(devices_of(*dialog.table()), "ankle:1|foot:1|wrist:1");

        QAbstractItemModel& files = *part<QTableView>(dialog, "file list").model();
        QCOMPARE(files.index(6, FilesModel::path_section).data(), "p3/foot.csv");
        files.setData(files.index(6, FilesModel::device_section), "ankle");
        QVERIFY(settle(dialog));
        QCOMPARE(devices_of(*read_table(dialog.source())), "ankle:1|wrist:1");

        const Chart& chart = part<Plot>(dialog, "signals").chart();
        QCOMPARE(chart.x.label, "Time (s)");
        QCOMPARE(joined(chart.y.names), "ankle|wrist");
        QCOMPARE(chart.series.at(0).x, chart.series.at(1).x);
        const Series& run = chart.series.at(2);
        QVERIFY(run.name == "run" && run.style == Series::Style::band);
        QCOMPARE(run.x.at(0), 2.0);
        QCOMPARE(run.x.at(1), 3.6);
    }

    void a_list_opens_on_one_click_and_keeps_the_selection() {
        const Folder folder;
        ImportDialog dialog({folder.add("log.csv", gait_log())});
        dialog.resize(1200, 720); // The device's column must show, however small the screen is.
        dialog.show();
        QVERIFY(settle(dialog));
        auto& view = part<QTableView>(dialog, "columns");
        const auto choose = [&](int row, int section, const char* choice) {
            QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                              view.visualRect(view.model()->index(row, section)).center());
            auto* list = view.findChild<QComboBox*>();
            QVERIFY(list != nullptr);
            QTRY_VERIFY(list->view()->isVisible());
            list->view()->setCurrentIndex(list->model()->index(list->findText(choice), 0));
            QTest::keyClick(list->view(), Qt::Key_Return);
            QVERIFY(settle(dialog));
            QTRY_VERIFY(view.findChild<QComboBox*>() == nullptr);
        };
        choose(2, ColumnsModel::use_section, "Not used");
        QCOMPARE(devices_of(*dialog.table()), "wrist_y:1|ankle:2");
        view.selectionModel()->select(QItemSelection(view.model()->index(4, 0), view.model()->index(5, 3)),
                                      QItemSelectionModel::ClearAndSelect);
        choose(4, ColumnsModel::device_section, "wrist_y");
        QCOMPARE(devices_of(*dialog.table()), "wrist_y:3");
    }

    void saving_a_recipe_spares_other_files_and_survives_a_full_disk() {
        const Folder folder;
        ImportDialog dialog({folder.add("log.csv", gait_log())});
        QVERIFY(settle(dialog));
        const QByteArray other = R"({"name": "firmware", "version": "1.2"})";
        dialog.save_recipe(qt(folder.add("library.json", other)));
        QVERIFY(status(dialog).contains("not a recipe"));
        QCOMPARE(read_file(folder.path("library.json")), other);

        dialog.save_recipe(qt(folder.add("recipe.json", R"({"window": 3})")));
        const QByteArray saved = read_file(folder.path("recipe.json"));
        QVERIFY(saved.contains("devices"));
        for (const qint64 bytes : FileSizeLimit::within(saved.size())) {
            {
                const FileSizeLimit limit(bytes);
                dialog.save_recipe(qt(folder.path("recipe.json")));
            }
            QVERIFY(status(dialog).contains(FileSizeLimit::cause));
            QCOMPARE(read_file(folder.path("recipe.json")), saved);
        }
    }

    void a_download_that_cannot_be_written_keeps_the_old_file() {
        Server server;
        for (const qint64 bytes : FileSizeLimit::within(gait_log().size())) {
            const Folder cache;
            const std::string file = cache.add("log.csv", "old");
            QString error;
            {
                const FileSizeLimit limit(bytes);
                Download download(QUrl(qt(server.catalogue("log.csv")[0].url)), qt(file));
                QSignalSpy finished(&download, &Download::finished);
                error = finished.wait() ? finished[0][0].toString() : "no answer";
            }
            QVERIFY2(error.contains(FileSizeLimit::cause), qPrintable(error));
            QCOMPARE(read_file(file), "old");
            QCOMPARE(QDir(qt(cache.path())).entryList(QDir::Files | QDir::Hidden), QStringList("log.csv"));
        }
    }

    void reading_can_be_stopped() {
        ImportDialog dialog({"demo:large"});
        part<QPushButton>(dialog, "stop").click();
        QVERIFY(status(dialog).startsWith("Stopped") && !part<QPushButton>(dialog, "open").isEnabled());
    }

    void a_public_set_gets_its_recipe() {
        SKIP_WITHOUT_REAL_DATA();
        ImportDialog dialog({real_data("arem.zip")});
        QVERIFY(settle(dialog));
        QCOMPARE(part<QComboBox>(dialog, "recipe").currentText(), "arem");
        QCOMPARE(dialog.source().recipe, load_recipe("arem"));
    }

    void a_download_follows_a_redirect_and_is_cached() {
        Server server;
        const Folder cache;
        for (int visit = 0; visit < 2; ++visit) {
            CatalogueDialog dialog(server.catalogue("moved.csv"), qt(cache.path()));
            QCOMPARE(part<QLabel>(dialog, "licence").text(), "CC0");
            QCOMPARE(server.requests, 2 * visit);
            part<QPushButton>(dialog, "open").click();
            QVERIFY(settle(dialog));
            QCOMPARE(dialog.result(), QDialog::Accepted);
            QCOMPARE(read_file(dialog.source().path), gait_log());
            QCOMPARE(server.requests, 2);
        }
    }

    void a_failed_download_leaves_nothing_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("message");
        QTest::newRow("not found") << QByteArray("absent.csv") << "404";
        QTest::newRow("cut") << QByteArray("cut.csv") << "cut short";
        QTest::newRow("wrong shape") << QByteArray("short.csv") << "120 rows";
    }

    void a_failed_download_leaves_nothing() {
        QFETCH(QByteArray, file);
        QFETCH(QString, message);
        Server server;
        const Folder cache;
        CatalogueDialog dialog(server.catalogue(file.constData()), qt(cache.path()));
        part<QPushButton>(dialog, "open").click();
        QVERIFY(settle(dialog));
        QVERIFY2(status(dialog).contains(message), qPrintable(status(dialog)));
        QCOMPARE(dialog.result(), QDialog::Rejected);
        QTRY_VERIFY(is_empty(cache));
    }

    void a_download_shows_progress_and_can_be_stopped() {
        Server server;
        const Folder cache;
        CatalogueDialog dialog(server.catalogue("stalled.csv"), qt(cache.path()));
        part<QPushButton>(dialog, "open").click();
        QTRY_VERIFY(status(dialog).startsWith("Downloading"));
        part<QPushButton>(dialog, "stop").click();
        QVERIFY(part<QPushButton>(dialog, "open").isEnabled() && is_empty(cache));
    }

    void offline_it_gives_the_address_and_takes_a_file() {
        Server server;
        const Folder folder;
        CatalogueDialog dialog(server.catalogue("log.csv"), qt(folder.path("cache")));
        server.close();
        part<QPushButton>(dialog, "open").click();
        QVERIFY(settle(dialog) && status(dialog).contains("Use a File"));
        QVERIFY(part<QLabel>(dialog, "address").text().contains("/log.csv"));
        dialog.use_file(qt(folder.add("wrong.csv", "a,label\n1,x\n2,y\n")));
        QVERIFY(settle(dialog) && status(dialog).contains("not the data set"));
        QVERIFY(QFile::exists(qt(folder.path("wrong.csv"))));
        dialog.use_file(qt(folder.add("mine.csv", gait_log())));
        QVERIFY(settle(dialog));
        QCOMPARE(dialog.source().path, folder.path("mine.csv"));
    }
};

QTEST_MAIN(DialogsTest)
#include "dialogs_test.moc"
