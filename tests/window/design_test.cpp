// The sensor, the sampling rate and the search for a design, as the window offers them.
#include "driver.h"

#include <QComboBox>
#include <QLabel>

using namespace tacet;
using namespace tacet::testing;

class DesignTest : public QObject {
    Q_OBJECT

    PrivateHome home_;

    static void start_briefly(Driver& user) {
        Setup brief = user.setup();
        brief.gating.steps = 100;
        brief.gating.lambda = 0.1;
        user.window.workspace().edit("shortening", brief);
        QVERIFY(user.settle());
    }

    static void enter(QLineEdit* box, const QString& text) {
        box->selectAll();
        QTest::keyClicks(box, text);
        QTest::keyClick(box, Qt::Key_Return);
    }

private slots:
    void a_sensor_changes_the_life_and_a_rate_the_model() {
        Driver user;
        start_briefly(user);
        auto* wrist = user.find<QComboBox>("sensor of wrist");
        QVERIFY(wrist != nullptr);
        wrist->setCurrentText("bmi160");
        emit wrist->activated(wrist->currentIndex());
        QVERIFY(user.settle());
        const energy::Estimate estimate = user.scene().run.estimate();
        const ui::HeadlineText life = ui::headlines_of(RunKind::gating, user.scene().run, estimate).life;
        QVERIFY(estimate.network.life_days < 11);
        QVERIFY(life.title.find("BMI160") != std::string::npos);
        QVERIFY(life.context.starts_with("The sensor takes 9"));

        const int samples = user.scene().run.data().train_samples;
        enter(user.find<QLineEdit>("sampling-rate"), "0.5");
        QVERIFY(user.settle());
        QCOMPARE(user.scene().run.estimate().sampling_hz, 0.5);
        QCOMPARE(user.scene().run.data().train_samples, samples / 2);
    }

    void a_search_meets_its_target_and_its_points_can_be_chosen() {
        Driver user;
        start_briefly(user);
        enter(user.find<QLineEdit>("target_days"), "900");
        auto* button = user.find<QPushButton>("design_search");
        QCOMPARE(button->text(), "Stop");
        QTest::mouseClick(button, Qt::LeftButton);
        QVERIFY(user.find<QLabel>("design_status")->text().startsWith("Stopped"));

        QTest::mouseClick(button, Qt::LeftButton);
        QVERIFY(QTest::qWaitFor([&] { return button->text() == "Search"; }, patience_ms));
        QVERIFY(user.settle());
        QVERIFY(user.scene().run.estimate().network.life_days >= 900);

        // The design that was given always transmits, and so is the first outside the target.
        auto* plot = user.find<ui::Plot>("designs");
        emit plot->picked(1, 0);
        QVERIFY(user.settle());
        QCOMPARE(user.setup().gating.method, gating::Method::open);
        QVERIFY(std::abs(user.scene().run.estimate().network.life_days / plot->chart().series[1].x[0] - 1) <
                0.02);
    }
};

QTEST_MAIN(DesignTest)
#include "design_test.moc"
