// Learners at their own pace, the exported C learner, and watching a fleet.
#include "firmware/export/export.h"
#include "fixtures.h"
#include "fleet/state_files.h"
#include "fleet/watch.h"

using namespace tacet;
using namespace tacet::fleet;
using namespace tacet::fleet::testing;
using federated::FederatedRun;

namespace {

// Runs watch() on a thread, and checks every run that it delivers.
class Watcher {
public:
    explicit Watcher(const Fleet& fleet) {
        done_ = std::async(std::launch::async, [this, &fleet] {
            FederatedRun last;
            const Progress progress([&](double, std::string_view stage) {
                subscribed_ = stage != "Waiting for the broker";
                return !cancelled_;
            });
            watch(fleet.run, fleet.broker.settings(), progress, [&](const FederatedRun& run) {
                run.check();
                run.model.check();
                last = run;
                rounds = run.rounds;
            });
            return last;
        });
        if (!eventually([&] { return subscribed_.load(); })) {
            fail("The watcher did not connect.");
        }
    }
    ~Watcher() { cancelled_ = true; }

    FederatedRun result() {
        cancelled_ = done_.wait_for(std::chrono::milliseconds(limit_ms)) != std::future_status::ready;
        return done_.get();
    }

    std::atomic<int> rounds = 0;

private:
    std::atomic<bool> subscribed_ = false;
    std::atomic<bool> cancelled_ = false;
    std::future<FederatedRun> done_;
};

QByteArray more_rows(int rows, int seed) {
    const QByteArray text = table(rows, seed, 1);
    return text.mid(text.indexOf('\n') + 1);
}

QJsonObject stop(Process& coordinator) {
    coordinator.signal(SIGTERM);
    return coordinator.result();
}

Snapshot snapshot_of(const FederatedRun& run, int round) {
    Snapshot snapshot = Statistics(run.model.rules.learners).figures;
    snapshot.run = 1;
    snapshot.round = round;
    snapshot.learners[0].samples = std::int64_t{10} * round;
    snapshot.correct = std::int64_t{8} * round;
    return snapshot;
}

} // namespace

class LiveTest : public QObject {
    Q_OBJECT

private slots:
    void files_and_streams_learn_without_pacing() {
        Fleet fleet(QJsonObject{});
        write_file(fleet.path("new.csv").toStdString(), table(600, 5, 1));
        fleet.broker.start();
        Bystander paces(fleet.broker.settings(), "tacet/default/pace/+");
        const auto streaming = fleet.learner(1, {"-"});
        const auto idle = fleet.learner(2, {"-"});
        const auto from_file = fleet.learner(0, {fleet.path("new.csv")});
        from_file->await("Connected to");
        const auto coordinator = fleet.coordinator();
        QCOMPARE(from_file->result()["samples"], 600);
        streaming->write(table(400, 6, -1));
        streaming->close_input();
        const QJsonObject last = streaming->result();
        QCOMPARE(last["rounds"], 40);
        coordinator->await("Learner 1 left");
        idle->signal(SIGINT);
        QCOMPARE(idle->result()["samples"], 0);

        const QJsonObject result = stop(*coordinator);
        QCOMPARE(result["pace"], "free");
        QCOMPARE(result["pacing_bytes"], 0);
        QVERIFY(result["syncs"].toInt() > 1);
        QVERIFY(result["model_sha256"].toString().toStdString() != fleet.run.model.sha256());
        QCOMPARE(last["model_tag"], result["model_tag"]);
        paces.await([] { return true; });
        QVERIFY(
            std::ranges::all_of(paces.heard, [](const Delivery& heard) { return heard.payload.empty(); }));
    }

    void what_was_learnt_survives_every_restart() {
        Fleet fleet({{"learners", 2}, {"sync", "periodic"}});
        fleet.broker.start();
        auto coordinator = fleet.coordinator();
        const auto learner = fleet.learner(0, {"-"});
        auto other = fleet.learner(1, {"-"});
        other->await("Joined the fleet");
        const auto learn_ten_rounds = [&](const QByteArray& rows) {
            Bystander averages(fleet.broker.settings(), "tacet/default/down/all");
            learner->write(rows);
            averages.await([&] { return averages.heard.size() == 10; });
        };
        learn_ten_rounds(table(100, 5, 1));

        coordinator->kill();
        coordinator = fleet.coordinator();
        coordinator->await("Resuming after 10 synchronisations");
        learner->await("Joined the fleet again");
        other->kill();
        learn_ten_rounds(more_rows(100, 6));

        fleet.broker.kill();
        fleet.broker.start();
        learner->await("Joined the fleet again", 2);
        other = fleet.learner(1, {"-"});
        other->await("Joined the fleet");
        learn_ten_rounds(more_rows(100, 7));
        const QJsonObject result = stop(*coordinator);
        QCOMPARE(result["syncs"], 30);

        // A replay in between has a state of its own, and a newcomer gets the saved model.
        other->kill();
        learner->kill();
        const auto replaying = fleet.learners();
        const QJsonObject replay = fleet.coordinator()->result();
        VERIFY_AS_SIMULATED(replay, fleet.run);
        coordinator = fleet.coordinator();
        other = fleet.learner(1, {"-"});
        other->close_input();
        QCOMPARE(other->result()["model_tag"], result["model_tag"]);
        QCOMPARE(stop(*coordinator)["model_sha256"], result["model_sha256"]);
    }

    void a_stalled_learner_is_passed_over() {
        Fleet fleet({{"learners", 2}, {"sync", "periodic"}});
        fleet.broker.start();
        const auto coordinator = fleet.coordinator({"--timeout", "0.5"});
        const auto stalled = fleet.learner(1, {"-"});
        stalled->await("Joined the fleet");
        stalled->signal(SIGSTOP);
        QCOMPARE(fleet.learner(0, {fleet.path("data.csv")})->result()["rounds"], 150);
        coordinator->await("Learner 1 does not answer");
        const auto returns = coordinator->err().count("Learner 1 is catching up");
        stalled->signal(SIGCONT);
        coordinator->await("Learner 1 is catching up", static_cast<int>(returns) + 1);
        stalled->write(table(100, 5));
        stalled->close_input();
        const QJsonObject own = stalled->result();
        QCOMPARE(own["model_tag"], stop(*coordinator)["model_tag"]);
    }

    void a_replaying_learner_adapts_to_a_free_fleet() {
        Fleet fleet;
        fleet.broker.start();
        const auto coordinator = fleet.coordinator({"--pace", "free", "--timeout", "0.2"});
        const QJsonObject own = fleet.learner(2)->result();
        QCOMPARE(own["pace"], "free");
        QCOMPARE(own["rounds"].toInt(), fleet.run.rounds);
        QCOMPARE(stop(*coordinator)["syncs"].toInt(), fleet.run.rounds);
    }

    void damaged_state_is_refused_and_kept() {
        const Fleet fleet;
        const auto first = fleet.coordinator({"--pace", "free"});
        first->await("Waiting for the broker");
        const std::string file = stop(*first)["state_file"].toString().toStdString();
        const QByteArray whole = read_file(file);
        for (const QByteArray& damaged :
             {whole.left(whole.size() / 2), QByteArray(whole).replace(R"("learner":0)", R"("learner":3)")}) {
            write_file(file, damaged);
            const auto second = fleet.coordinator();
            QCOMPARE(second->exit_code(), 2);
            QVERIFY(second->says("is damaged"));
            QCOMPARE(read_file(file), damaged);
        }
    }

    void a_failed_write_keeps_the_old_state() {
        const Fleet fleet;
        const Codec codec(fleet.run);
        const StateFiles files(state_stem(fleet.file.toStdString(), "", "default", codec), codec);
        const SavedState state{.statistics = Statistics(fleet.run.model.rules.learners)};
        files.save(state);
        const std::string file = files.path(state.statistics.figures.lock_step);
        const QByteArray before = read_file(file);
        for (const qint64 bytes : tacet::testing::FileSizeLimit::within(before.size())) {
            QString message;
            try {
                const tacet::testing::FileSizeLimit limit(bytes);
                files.save(state);
            } catch (const std::exception& error) {
                message = error.what();
            }
            QVERIFY2(message.contains(tacet::testing::FileSizeLimit::cause), qPrintable(message));
            QCOMPARE(read_file(file), before);
        }
    }

    void only_a_live_lock_keeps_a_coordinator_out() {
        const Fleet fleet;
        const Codec codec(fleet.run);
        const std::string stem = state_stem(fleet.file.toStdString(), "", "default", codec);
        write_file(stem + ".lock", {});
        const StateFiles files(stem, codec);
        VERIFY_REFUSED(StateFiles(stem, codec), "Another coordinator");
    }

    // Version 0.1.0 wrote both files, and printed these figures when its coordinator stopped.
    void the_state_of_a_released_coordinator_is_resumed() {
        Fleet fleet;
        for (const QFileInfo& saved : QDir(QFINDTESTDATA("version-1")).entryInfoList(QDir::Files)) {
            QVERIFY(QFile::copy(saved.filePath(), fleet.path(saved.fileName())));
        }
        fleet.file = fleet.path("version-1.tacet");
        const auto coordinator = fleet.coordinator({"--pace", "free"});
        coordinator->await("Waiting for the broker");
        const QJsonObject result = stop(*coordinator);
        QCOMPARE(result["syncs"], 12);
        QCOMPARE(result["model_sha256"], "30d73be7afd8bda52806b1020b3ba84c3fba0d72ba8ab3007b4ab5f286374d3c");
    }

    void a_learner_does_not_train_on_wrong_units_or_dead_sensors() {
        Fleet fleet;
        fleet.broker.start();
        const auto coordinator = fleet.coordinator({"--timeout", "0.2"});
        write_file(fleet.path("far.csv").toStdString(), table(300, 5, 1000));
        const auto far = fleet.learner(0, {fleet.path("far.csv")});
        QCOMPARE(far->result()["suspect_channels"].toArray(), (QJsonArray{"a", "b", "c", "d"}));
        QVERIFY(far->says("far outside the training range"));
        const auto dead = fleet.learner(1, {"-"});
        dead->write("a,b,c,d,label\n" + QByteArray("0.5,,1,0,class 1\n").repeated(300));
        dead->close_input();
        QCOMPARE(dead->result()["suspect_channels"].toArray(), QJsonArray{"b"});
        QCOMPARE(stop(*coordinator)["model_sha256"].toString().toStdString(), fleet.run.model.sha256());
    }

    void a_live_model_survives_a_lost_state_file_and_is_saved_as_a_run() {
        for (const char* method : {"counting", "settled"}) {
            Fleet fleet({{"learners", 2}, {"sync", "periodic"}, {"method", method}});
            fleet.broker.start();
            auto coordinator = fleet.coordinator({"--timeout", "0.2"});
            const auto learner = fleet.learner(0, {"-"});
            learner->await("Joined the fleet");
            Bystander averages(fleet.broker.settings(), "tacet/default/down/all");
            learner->write(table(600, 5, 1));
            averages.await([&] { return averages.heard.size() == 60; });
            const QJsonObject learnt = stop(*coordinator);

            const auto save = [&](const QStringList& options) {
                return tacet::testing::run_cli(QStringList{"save-fleet", fleet.file, "--json"} + options)
                    .json();
            };
            QCOMPARE(save({})["run"], "fleet");
            const QJsonObject saved = save({"--save", fleet.path("live.tacet")});
            QCOMPARE(saved["model_sha256"], learnt["model_sha256"]);
            QVERIFY(saved["test_accuracy"].toDouble() > 0.5);
            QCOMPARE(load_experiment(fleet.file.toStdString()).find_run("").federated().model.sha256(),
                     fleet.run.model.sha256());
            for (const QStringList& use :
                 {QStringList{"predict", fleet.path("live.tacet"), fleet.path("data.csv")},
                  {"plot", fleet.file, "--run", "fleet", "--out", fleet.path("plot.csv")},
                  {"export", fleet.path("live.tacet"), "--out", fleet.path("live")}}) {
                const auto result = tacet::testing::run_cli(use);
                QVERIFY2(result.exit_code == 0, qPrintable(result.err));
            }

            QVERIFY(QFile::remove(learnt["state_file"].toString()));
            coordinator = fleet.coordinator();
            learner->await("Joined the fleet again");
            QCOMPARE(stop(*coordinator)["model_sha256"], learnt["model_sha256"]);
        }
    }

    void a_learner_keeps_its_counts_across_restarts() {
        Fleet fleet({{"sync", "periodic"}, {"period", 30}});
        write_file(fleet.path("first.csv").toStdString(), table(300, 5, 1));
        write_file(fleet.path("second.csv").toStdString(), more_rows(300, 6).prepend("a,b,c,d,label\n"));
        write_file(fleet.path("both.csv").toStdString(), table(300, 5, 1) + more_rows(300, 6));
        fleet.broker.start();
        const auto learn = [&](const QStringList& files, const QStringList& options) {
            const auto coordinator = fleet.coordinator({"--timeout", "0.2", "--fresh"});
            for (const QString& file : files) {
                fleet.learner(0, options + QStringList{fleet.path(file)})->result();
            }
            return stop(*coordinator)["model_sha256"].toString();
        };
        const QStringList state{"--state", fleet.path("learner.state")};
        const QString unbroken = learn({"first.csv", "second.csv"}, {});
        QCOMPARE(learn({"both.csv"}, {"--fresh"}), unbroken);
        QCOMPARE(learn({"first.csv", "second.csv"}, state), unbroken);
        QCOMPARE(fleet.learner(1, state + QStringList{"-"})->exit_code(), 2);
    }

    void unusable_data_is_refused() {
        const Fleet fleet;
        write_file(fleet.path("unlabelled.csv").toStdString(), "a,b,c,d\n1,2,3,4\n2,3,4,5\n");
        const auto learner = fleet.learner(0, {fleet.path("unlabelled.csv")});
        QCOMPARE(learner->exit_code(), 2);
        QVERIFY(learner->says("nothing to learn"));
    }

    void the_exported_example_takes_part() {
        Fleet fleet({{"learners", 2}, {"sync", "periodic"}});
        const QString folder = fleet.path("firmware");
        firmware::write_bundle(firmware::make_bundle(fleet.run, {}), folder.toStdString());
        Process(TACET_CMAKE, {"-S", folder, "-B", folder + "/build",
                              "-DCMAKE_C_FLAGS=-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Werror",
                              "-DCMAKE_C_EXTENSIONS=OFF"})
            .result();
        Process(TACET_CMAKE, {"--build", folder + "/build", "--target", "model_mqtt_learner"}).result();

        fleet.broker.start();
        const auto coordinator = fleet.coordinator();
        const auto desktop = fleet.learner(1, {"-"});
        desktop->await("Joined the fleet");
        Process device(folder + "/build/model_mqtt_learner",
                       {"127.0.0.1", QString::number(fleet.broker.port()), "0", "20"});
        device.result();
        coordinator->await("Learner 0 left");
        desktop->write(table(30, 5)); // which is not held up by the device that has gone
        desktop->close_input();
        QCOMPARE(desktop->result()["rounds"], 3);
        const QJsonObject result = stop(*coordinator);
        QCOMPARE(result["syncs"], 23);
        QVERIFY2(device.out().contains(", 0 messages dropped"), qPrintable(device.out()));
        QCOMPARE(result["dropped"].toObject(), Dropped().json());
    }

    void watching_a_replay_gives_the_simulations_plots() {
        Fleet fleet({{"balancing", "partial"}, {"delta", 8}});
        fleet.broker.start();
        Watcher watcher(fleet);
        const auto coordinator = fleet.coordinator();
        const auto learners = fleet.learners(1);
        Brake brake(fleet, 10);
        QVERIFY(eventually([&] { return watcher.rounds == 10; }));
        Watcher latecomer(fleet);
        Bystander bystander(fleet.broker.settings(), "tacet/default/watch");
        bystander.publish("tacet/default/watch", Message(100, 1));
        brake.release();

        const FederatedRun seen = watcher.result();
        QVERIFY(seen.finished());
        QCOMPARE(seen.bytes, fleet.run.bytes);
        QCOMPARE(seen.final_accuracy, fleet.run.final_accuracy);
        QVERIFY(seen.learners == fleet.run.learners);
        QCOMPARE(seen.history.size(), fleet.run.history.size());
        for (std::size_t index = 0; index < seen.history.size(); ++index) {
            QJsonObject entry = to_json(seen.history[index]).toObject();
            QJsonObject simulated = to_json(fleet.run.history[index]).toObject();
            // The fit after an average is reported with the next round.
            QCOMPARE(seen.history[index].totals.bytes(), fleet.run.history[index].totals.bytes());
            entry.remove("totals");
            simulated.remove("totals");
            QCOMPARE(entry, simulated);
        }
        const FederatedRun late = latecomer.result();
        QCOMPARE(late.history.front().round, 11);
        QCOMPARE(late.bytes, fleet.run.bytes);
    }

    void watching_a_free_fleet_ends_with_its_coordinator() {
        Fleet fleet;
        fleet.broker.start();
        Watcher watcher(fleet);
        const auto coordinator = fleet.coordinator({"--timeout", "0.2"});
        fleet.learner(1, {fleet.path("data.csv")})->result();
        QVERIFY(eventually([&] { return watcher.rounds == 150; }));
        coordinator->await("Learner 1 left");
        const QJsonObject result = stop(*coordinator);
        const FederatedRun seen = watcher.result();
        QVERIFY(!seen.finished());
        QCOMPARE(seen.learners[1].samples, 1500);
        QCOMPARE(seen.syncs, result["syncs"].toInt());
    }

    void watching_is_cancelled_while_connecting() {
        const Fleet fleet;
        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        for (const int port : {fleet.broker.port(), int{silent.serverPort()}}) {
            int reports = 0;
            const Progress progress([&](double, std::string_view) { return ++reports < 10; });
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     watch(fleet.run, {.broker = fmt::format("127.0.0.1:{}", port)}, progress,
                                           [](const FederatedRun&) {}));
        }
    }

    void an_endless_history_stays_bounded() {
        const Fleet fleet;
        federated::Recorder recorder(fleet.run);
        for (int round = 1; round <= 5000; ++round) {
            Snapshot snapshot = snapshot_of(fleet.run, round);
            snapshot.synced[1] = round == 77 ? 1 : 0;
            recorder.add(snapshot);
        }
        const FederatedRun& run = recorder.run();
        run.check();
        QVERIFY(run.history.size() > 250 && run.history.size() <= 600);
        QCOMPARE(run.final_accuracy, 0.8);
        QCOMPARE(std::ranges::count_if(run.history, [](const auto& entry) { return entry.synced[1] == 1; }),
                 1);
    }

    // Damage under a good checksum, which only the checks of content can catch.
    void no_snapshot_breaks_the_watched_run() {
        const Fleet fleet;
        const Codec codec(fleet.run);
        federated::Recorder recorder(fleet.run);
        Random random(3);
        int accepted = 0;
        for (int trial = 0; trial < 20'000; ++trial) {
            const int round =
                trial % 50 == 0 ? std::numeric_limits<int>::max() - 1 : static_cast<int>(random.below(3000));
            Message message = codec.write(snapshot_of(fleet.run, round));
            message.resize(message.size() - 2);
            for (auto changes = random.below(4); changes > 0; --changes) {
                message[random.below(message.size())] = static_cast<std::uint8_t>(random.below(256));
            }
            const std::uint16_t sum = tacet_crc16(0xFFFFU, message.data(), message.size());
            message.push_back(static_cast<std::uint8_t>(sum));
            message.push_back(static_cast<std::uint8_t>(sum >> 8));
            if (Snapshot snapshot;
                codec.read(message, snapshot) == TACET_ACCEPTED && recorder.add(snapshot)) {
                ++accepted;
                const FederatedRun& run = recorder.run();
                run.check();
                QVERIFY(run.accuracy >= 0 && run.accuracy <= 1 && run.final_accuracy >= 0 &&
                        run.final_accuracy <= 1);
            }
        }
        QVERIFY(accepted > 5000 && accepted < 15'000);
    }

    void framing_follows_the_standard() {
        QCOMPARE(mqtt_framing(18, 107), 22); // a remaining length of 127 takes one byte, and 128 two
        QCOMPARE(mqtt_framing(18, 108), 23);
    }
};

QTEST_GUILESS_MAIN(LiveTest)
#include "live_test.moc"
