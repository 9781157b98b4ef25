// Figures for print: their size, their type, and series that can be told apart.
#include "common/chart_file.h"
#include "testing.h"

#include <QImage>
#include <QRegularExpression>
#include <QXmlStreamReader>

using namespace tacet;
using namespace tacet::ui;

namespace {

QStringList texts_of(const QByteArray& svg) {
    QXmlStreamReader reader(svg);
    QStringList texts;
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            texts << reader.readElementText();
        }
    }
    return texts;
}

double number_after(const QByteArray& content, const QString& pattern) {
    return QRegularExpression(pattern + "([0-9.]+)")
        .match(QString::fromLatin1(content))
        .captured(1)
        .toDouble();
}

// The same picture with every colour turned to black.
QImage ink_of(const Chart& chart) {
    QImage picture = QImage::fromData(render_chart(chart, "png")).convertToFormat(QImage::Format_Grayscale8);
    std::for_each_n(picture.bits(), picture.sizeInBytes(), [](uchar& grey) { grey = grey < 215 ? 0 : 255; });
    return picture;
}

} // namespace

class FigureTest : public QObject {
    Q_OBJECT

    const Chart chart_{
        "Old title", {"Step"}, {"Rate (%)"}, {{.name = "old name", .x = {1, 2}, .y = {0.5, 3}}}};

private slots:
    void a_figure_has_the_size_and_texts_asked_for() {
        const FigureStyle style{85, 60, 7, "New title", {{"old name", "new name"}}};
        const QByteArray svg = render_chart(chart_, "svg", style);
        QVERIFY(std::abs(number_after(svg, "<svg width=\"") - 85) < 0.4);
        const QStringList texts = texts_of(svg);
        QVERIFY(texts.contains("New title") && texts.contains("new name") && !texts.contains("old name"));
        const double units = number_after(svg, "viewBox=\"0 0 ");
        const double label =
            number_after(svg.mid(svg.lastIndexOf("font-size", svg.indexOf(">Step<"))), "font-size=\"");
        QVERIFY2(std::abs(label / units * 85 / 25.4 * 72 - 7) < 0.4, qPrintable(QString::number(label)));

        QVERIFY(std::abs(number_after(render_chart(chart_, "pdf", style), R"(/MediaBox \[0 0 )") / 72 * 25.4 -
                         85) < 0.4);
        const QImage png = QImage::fromData(render_chart(chart_, "png", style));
        QVERIFY(std::abs(1000.0 * png.width() / png.dotsPerMeterX() - 85) < 0.4);
    }

    void names_are_never_shortened_until_two_are_alike() {
        Chart chart{
            .x = {.names = {"WALKING", "WALKING_VERY_SLOWLY_UP_THE_LONG_STAIRS",
                            "WALKING_VERY_SLOWLY_DOWN_THE_LONG_STAIRS", "SITTING"}},
            .y = {"Rate"},
            .series = {{.style = Style::bars, .x = {0, 1, 2, 3}, .y = {1, 2, 3, 4}, .in_legend = false}}};
        for (const double width : {50, 80, 120}) {
            QStringList names =
                texts_of(render_chart(chart, "svg", {width, 60})).filter(QRegularExpression("^[WS…]"));
            QCOMPARE(names.removeDuplicates(), 0);
            QCOMPARE(names.size(), 4);
        }
    }

    void a_figure_leaves_series_out_and_takes_its_ends() {
        Chart chart = chart_;
        chart.series.push_back({.name = "far", .x = {1, 2}, .y = {500, 900}});
        FigureStyle style{.omitted = {"far"}};
        QCOMPARE(render_chart(chart, "png", style), render_chart(chart_, "png"));
        QCOMPARE(render_chart(chart, "csv", style), render_chart(chart_, "csv"));
        style.y = {0, 40};
        QVERIFY(texts_of(render_chart(chart, "svg", style)).contains("40"));
        style.legend = LegendPlace::none;
        QVERIFY(!texts_of(render_chart(chart, "svg", style)).contains("old name"));
        style.y = {5, 1};
        VERIFY_REFUSED(render_chart(chart, "svg", style), "below its end");
    }

    void a_small_plot_keeps_its_whole_legend() {
        Chart chart = chart_;
        while (chart.series.size() < 10) {
            chart.series.push_back(
                {.name = fmt::format("Series {}", chart.series.size()), .style = Style::bars});
        }
        QCOMPARE(texts_of(render_chart(chart, "svg", {80, 48})).filter("Series").size(), 9);
    }

    void long_names_keep_the_start_of_every_word() {
        const QFontMetrics metrics{QFont()};
        const int width = metrics.horizontalAdvance("STAND_TO_LI");
        for (const QString& name :
             shortened_apart({"LIE_TO_STAND", "SIT_TO_STAND", "STAND_TO_LIE"}, metrics, width)) {
            QVERIFY2(name.contains("TO") && name.contains("STA"), qPrintable(name));
        }
    }

    void series_differ_without_colour() {
        for (const Style style : {Style::line, Style::joined_points, Style::points}) {
            Chart chart{.x = {.from = 0, .to = 3}, .y = {.from = 0, .to = 3}};
            for (int series = 0; series < 4; ++series) {
                chart.series.push_back({.style = style, .colour = Colour::category(0)});
            }
            std::vector<QImage> pictures;
            for (std::size_t series = 0; series < chart.series.size(); ++series) {
                Chart one = chart;
                one.series[series].x = one.series[series].y = {1, 2};
                QCOMPARE(std::ranges::count(pictures, ink_of(one)), 0);
                pictures.push_back(ink_of(one));
            }
        }
    }

    void an_accuracy_axis_stays_between_0_and_100() {
        for (const double accuracy : {0.5, 99.9}) {
            const Chart chart{.x = {.hidden = true},
                              .y = {.least_span = 10},
                              .series = {{.x = {0, 1}, .y = {accuracy, accuracy}}}};
            const QStringList ticks =
                texts_of(render_chart(chart, "svg")).filter(QRegularExpression("[0-9]"));
            QVERIFY(ticks.size() > 2);
            for (const QString& tick : ticks) {
                QVERIFY2(tick.toDouble() >= 0 && tick.toDouble() <= 100, qPrintable(tick));
            }
        }
    }

    void a_pin_never_takes_a_baselines_colour() {
        for (int pin = 0; pin < 20; ++pin) {
            for (const Colour::Family family :
                 {Colour::Family::category, Colour::Family::accent, Colour::Family::muted}) {
                for (int index = 0; index < 20; ++index) {
                    QVERIFY(Colour::pin(pin).in(light_palette()) !=
                            (Colour{family, index}.in(light_palette())));
                }
            }
        }
    }
};

QTEST_MAIN(FigureTest)
#include "figure_test.moc"
