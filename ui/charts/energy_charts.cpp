#include "charts/energy_charts.h"

#include "charts/page_description.h"

namespace tacet::ui {
namespace {

Axis device_axis(const Run& run, const energy::Estimate& estimate) {
    Axis axis{page_of(run.kind()).node};
    for (const energy::DeviceEstimate& device : estimate.network.devices) {
        axis.names.push_back(page_of(run.kind()).has_rounds ? std::to_string(axis.names.size())
                                                            : device.name);
    }
    return axis;
}

} // namespace

Chart power_chart(const Scene& scene) {
    const energy::Estimate estimate = scene.run.estimate();
    const auto& always = estimate.always.devices;
    const bool milliwatts = estimate.always.watts / static_cast<double>(always.size()) > 2e-3;
    const double unit = milliwatts ? 1e3 : 1e6;
    Chart chart{"Estimated power",
                device_axis(scene.run, estimate),
                {milliwatts ? "Power (mW)" : "Power (µW)", false, 0}};

    // One bar alone would say little, so a board stands beside the same board without gates.
    std::vector<energy::DeviceEstimate> shown = estimate.network.devices;
    if (is_one_board(scene.run)) {
        shown.push_back(always.front());
        chart.x = {.names = {"this run", "always on"}};
    }
    // What goes on regardless lies at the bottom, so that the bars shrink from the top.
    const auto parts = energy::Breakdown().parts();
    for (int part = static_cast<int>(parts.size()) - 1; part >= 0; --part) {
        Series bars{parts.at(part).label, Series::Style::stacked, Colour::category(part)};
        for (const energy::DeviceEstimate& device : shown) {
            bars.add(static_cast<double>(bars.x.size()), unit * device.power.parts().at(part).watts);
        }
        if (std::ranges::any_of(bars.y, [](double power) { return power > 0; })) {
            chart.series.push_back(std::move(bars));
        }
    }
    if (is_one_board(scene.run)) {
        return chart;
    }
    Series ceiling{estimate.baseline, Series::Style::dashed};
    for (int device = 0; device < std::ssize(always); ++device) {
        ceiling.add(device - 0.5, unit * always[device].power.total());
        ceiling.add(device + 0.49, unit * always[device].power.total());
    }
    chart.series.push_back(std::move(ceiling));
    return chart;
}

Chart battery_chart(const Scene& scene) {
    const energy::Estimate estimate = scene.run.estimate();
    std::vector<double> days;
    days.reserve(estimate.network.devices.size());
    for (const energy::DeviceEstimate& device : estimate.network.devices) {
        days.push_back(device.life_days);
    }
    Chart chart{"Estimated battery life with " + estimate.sensor_brief,
                device_axis(scene.run, estimate),
                {"Life (days)", false, 0},
                device_bars("Battery life", days).series};
    chart.series.push_back(
        {"first flat battery", Series::Style::level, {}, {}, {estimate.network.life_days}});
    chart.series.push_back({"if " + estimate.baseline,
                            Series::Style::level,
                            {Colour::Family::bad},
                            {},
                            {estimate.always.life_days}});
    return chart;
}

} // namespace tacet::ui
