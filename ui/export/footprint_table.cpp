#include "export/footprint_table.h"

#include "common/theme.h"
#include "support/text.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace tacet::ui {
namespace {

constexpr int share_role = Qt::UserRole;    // of the chip's memory or time; absent where there is no limit
constexpr int good_role = Qt::UserRole + 1; // absent until there is a verdict

class CellPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto colour = [&](bool good) {
            return Colour{good ? Colour::Family::good : Colour::Family::bad}.in(option.palette);
        };
        // A pale selection leaves the colours of verdicts and meters readable.
        QStyleOptionViewItem cell = option;
        const QColor base = option.palette.base().color();
        const QVariant good = index.data(good_role);
        const QColor ink = good.isValid() ? colour(good.toBool()) : option.palette.text().color();
        cell.palette.setColor(QPalette::Highlight, blend(base, option.palette.highlight().color(), 0.15));
        cell.palette.setColor(QPalette::Text, ink);
        cell.palette.setColor(QPalette::HighlightedText, ink);
        QStyledItemDelegate::paint(painter, cell, index);
        if (const QVariant share = index.data(share_role); share.isValid()) {
            QRect meter(option.rect.left() + 3, option.rect.bottom() - 5, option.rect.width() - 16, 4);
            painter->fillRect(meter, blend(base, option.palette.text().color(), 0.15));
            meter.setWidth(std::max(2, static_cast<int>(meter.width() * std::min(share.toDouble(), 1.0))));
            painter->fillRect(meter, colour(share.toDouble() <= 1));
        }
    }
};

QTableWidgetItem* text_cell(const std::string& text, const std::string& tooltip = {}) {
    auto* item = new QTableWidgetItem(qt(text));
    item->setToolTip(plain_tooltip(qt(tooltip.empty() ? text : tooltip)));
    return item;
}

// `left_out` names what the figure does not include yet.
QTableWidgetItem* memory_cell(std::int64_t bytes, std::int64_t limit, const std::string& left_out) {
    const auto size = [](std::int64_t count) { return format_bytes(static_cast<double>(count)); };
    const std::string extra = left_out.empty() ? "" : " + " + left_out;
    QTableWidgetItem* item =
        text_cell(size(bytes) + extra + (limit > 0 ? (extra.empty() ? " of " : ", of ") + size(limit) : ""),
                  firmware::grouped(bytes) + " bytes" + extra);
    if (limit > 0) {
        item->setData(share_role, static_cast<double>(bytes) / static_cast<double>(limit));
    }
    return item;
}

QTableWidgetItem* speed_cell(const firmware::ProgramReport& report, const firmware::Target& target) {
    const std::string unit = target.cost_unit();
    if (!report.ran || unit.empty() || report.costs.empty()) {
        return text_cell("");
    }
    std::vector<std::string> steps;
    steps.reserve(report.costs.size());
    for (std::size_t step = 0; step < report.costs.size(); ++step) {
        steps.push_back(report.program.steps[step] + ": " + firmware::grouped(report.costs[step]));
    }
    const double seconds = report.slowest_seconds(target);
    const double period = report.program.period_seconds.value_or(0);
    QTableWidgetItem* item =
        text_cell(fmt::format("{}{:.3g} ms{}", target.emulation == firmware::Emulation::simavr ? "" : "≥ ",
                              1e3 * seconds, period > 0 ? fmt::format(" of {:.6g} ms", 1e3 * period) : ""),
                  fmt::format("In {}, at {:g} MHz. {}. {}", unit, target.megahertz, join(steps, "; "),
                              report.lateness(target)));
    if (period > 0) {
        item->setData(share_role, seconds / period);
    }
    return item;
}

QTableWidgetItem* verdict_cell(const firmware::ProgramReport& report, const firmware::Target& target) {
    if (report.problems.empty() && !report.ran) {
        return text_cell("Not verified");
    }
    const bool too_large = target.flash_limit > 0 &&
                           (report.flash_bytes > target.flash_limit || report.ram_bytes > target.ram_limit);
    const std::string text = report.problems.empty() ? fmt::format("{} vectors match", report.vectors)
                             : report.mismatches > 0 ? fmt::format("{} mismatches", report.mismatches)
                             : too_large             ? "Too large"
                                                     : "Failed";
    QTableWidgetItem* item = text_cell(text, join(report.problems, " "));
    item->setData(good_role, report.problems.empty());
    return item;
}

} // namespace

FootprintTable::FootprintTable(QWidget* parent) : QTableWidget(0, column_count, parent) {
    setObjectName("footprint");
    setAccessibleName("Flash and RAM of each program");
    setHorizontalHeaderLabels({"Program", "Flash", "RAM", "Slowest call", "Result"});
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 16);
    setItemDelegate(new CellPainter(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setEditTriggers(NoEditTriggers);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
}

void FootprintTable::show_programs(const std::vector<firmware::ProgramReport>& programs,
                                   const firmware::Target& target) {
    constexpr int most_visible_rows = 7;
    setRowCount(static_cast<int>(programs.size()));
    for (int row = 0; row < rowCount(); ++row) {
        const firmware::ProgramReport& report = programs[row];
        setItem(row, program, text_cell(report.program.title));
        setItem(row, flash, memory_cell(report.flash_bytes, target.flash_limit, report.built ? "" : "code"));
        setItem(row, ram, memory_cell(report.ram_bytes, target.ram_limit, report.ran ? "" : "stack"));
        setItem(row, speed, speed_cell(report, target));
        setItem(row, verdict, verdict_cell(report, target));
    }
    setFixedHeight(horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
                   std::min(rowCount(), most_visible_rows) * verticalHeader()->defaultSectionSize());
    selectRow(std::max(currentRow(), 0));
}

} // namespace tacet::ui
