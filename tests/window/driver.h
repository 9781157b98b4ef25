// Uses the window as a person would.
#pragma once

#include "common/plot.h"
#include "support/files.h"
#include "testing.h"
#include "window/main_window.h"
#include "window/page/page.h"
#include "window/panels/notice.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QStyle>
#include <QTabBar>
#include <QTemporaryDir>

namespace tacet::testing {

inline constexpr int patience_ms = 300'000;

// Keeps a test's settings and recovery files out of the user's own.
class PrivateHome {
public:
    PrivateHome() {
        for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"}) {
            qputenv(variable, folder_.path().toUtf8());
        }
        QCoreApplication::setOrganizationName("tacet-tests");
    }

private:
    QTemporaryDir folder_;
};

// The opening demo, trained briefly and with few trials.
inline Setup quick_setup() {
    Setup setup;
    setup.gating.steps = 150;
    setup.gating.encoder = gating::Encoder::features;
    setup.gating.copies = 0;
    return setup;
}

class Driver {
public:
    explicit Driver(const Setup& start = {}) {
        window.workspace().edit("", start);
        window.workspace().history().clear();
        window.resize(1280, 800);
        window.show();
        window.activateWindow();
    }

    ui::MainWindow window;

    const Setup& setup() { return window.workspace().setup(); }
    const ui::Scene& scene() const { return window.page().updater().scene(); }

    template <class Widget>
    Widget* find(const QString& name) const {
        return window.page().findChild<Widget*>(name);
    }

    // Waits until no job runs, and tells whether the page then has its finished result.
    bool settle() const {
        return QTest::qWaitFor([this] { return !window.busy(); }, patience_ms) &&
               window.page().updater().settled();
    }

    void trigger(const QString& action) const { window.findChild<QAction*>(action)->trigger(); }
    std::string plotted(const QString& plot) const { return to_csv(find<ui::Plot>(plot)->chart()); }
    QString notice() const { return static_cast<ui::Notice*>(find<QWidget>("notice"))->text(); }

    void choose(const QString& setting, const QString& text) const {
        auto* list = find<QComboBox>(setting);
        list->setCurrentText(text);
        emit list->activated(list->currentIndex());
    }

    QStringList views() const {
        const auto* tabs = window.page().findChild<QTabBar*>();
        QStringList titles;
        for (int index = 0; index < tabs->count(); ++index) {
            if (tabs->isTabVisible(index)) {
                titles << tabs->tabText(index);
            }
        }
        return titles;
    }

    void type(const QString& setting, const QString& text) const {
        auto* box = find<QLineEdit>(setting);
        box->selectAll();
        QTest::keyClicks(box, text);
        QTest::keyClick(box, Qt::Key_Return);
    }

    // Takes the handle with the mouse, and lets go of it `share` of the way along.
    void drag(const QString& setting, double share) const {
        auto* slider = find<QSlider>(setting + "_slider");
        const int half = slider->style()->pixelMetric(QStyle::PM_SliderLength, nullptr, slider) / 2;
        const auto at = [&](double along) {
            return QPoint(half + qRound(along * (slider->width() - 2 * half)), slider->height() / 2);
        };
        const double start = 1.0 * slider->value() / slider->maximum();
        QTest::mousePress(slider, Qt::LeftButton, {}, at(start));
        for (const double done : {0.3, 0.6, 1.0}) {
            QTest::mouseMove(slider, at(std::lerp(start, share, done)));
        }
        QTest::mouseRelease(slider, Qt::LeftButton, {}, at(share));
    }

    static QPushButton* button(const QWidget& parent, const QString& text) {
        for (QPushButton* candidate : parent.findChildren<QPushButton*>()) {
            if (candidate->isVisible() && candidate->text().remove('&') == text) {
                return candidate;
            }
        }
        return nullptr;
    }
};

// A simulated log of two devices, whose readings move by `offset`.
inline void write_log(const QString& path, double offset = 0) {
    std::string csv = "wrist_x,wrist_y,ankle_x,activity\n";
    for (int row = 0; row < 900; ++row) {
        const int label = row % 3;
        csv += fmt::format("{:.3f},{:.3f},{:.3f},{}\n", offset + label + std::sin(row) / 2,
                           std::cos(row * 1.7), (label == 2 ? 2 : 0) + std::sin(row * 2.3),
                           std::array{"sit", "<b>walk</b>", "=run"}.at(label));
    }
    write_file(path.toStdString(), QByteArray::fromStdString(csv));
}

} // namespace tacet::testing
