#include "data/recordings/resample.h"

#include "data/recordings/cell_copier.h"
#include "support/error.h"

#include <algorithm>
#include <optional>

namespace tacet {
namespace {

// Times that differ only by how they were rounded count as the same instant.
double same_instant(const Track& track) {
    return 2e-3 * track.clock.step +
           4 * std::numeric_limits<double>::epsilon() * std::abs(track.times.back());
}

// The time from when every device has started until the first one stops. A device that starts much later or
// stops much sooner than the others does not shorten it, and has a gap there.
std::pair<double, double> shared_span(std::span<const Track> tracks, double shortest_step) {
    double first = std::numeric_limits<double>::infinity();
    double last = -first;
    for (const Track& track : tracks) {
        if (!track.rows.empty()) {
            first = std::min(first, track.times.front());
            last = std::max(last, track.times.back());
        }
    }
    const double little = (last - first) / 4;
    std::pair span(first, last + 0.99 * shortest_step);
    for (const Track& track : tracks) {
        if (track.rows.empty()) {
            continue;
        }
        if (track.times.front() - first <= little) {
            span.first = std::max(span.first, track.times.front());
        }
        // A last reading holds until the next one would have been due. Irregular devices may just be quiet.
        const double end = track.times.back() + 0.99 * track.clock.step;
        if (last - end <= little && track.clock.kind != Clock::Kind::irregular) {
            span.second = std::min(span.second, end);
        }
    }
    return span;
}

} // namespace

void spread_bursts(Track& track) {
    if (track.clock.kind != Clock::Kind::bursty) {
        return;
    }
    for (std::size_t row = 1; row < track.times.size(); ++row) {
        double& time = track.times[row];
        time = std::clamp(track.times[row - 1] + track.clock.step, time, time + 2 * track.clock.longest);
    }
}

TimeGrid make_grid(std::span<const Track> tracks, double step, bool break_at_gaps, std::int64_t most_rows) {
    const Track& fastest = *std::ranges::min_element(tracks, {}, [](const Track& track) {
        return std::tuple(track.rows.empty(), track.rows.size() < 2, track.clock.step);
    });
    const auto [begin, end] = shared_span(tracks, std::min(step, fastest.clock.step));

    // The grid keeps in step with the fastest device. If that one's times jitter, the grid lies midway
    // between them, so that each reading is used once rather than some twice and others never.
    const double slack = same_instant(fastest);
    const auto first = std::ranges::lower_bound(fastest.times, begin - slack);
    const bool in_step = first != fastest.times.end() && *first <= begin + fastest.longest_gap;
    const double shift =
        fastest.clock.kind == Clock::Kind::exact ? 0 : std::min(step, fastest.clock.step) / 2;
    const double origin = (in_step ? *first : begin) + shift;

    TimeGrid grid{.latest = std::vector<std::vector<int>>(tracks.size())};
    std::vector<int> next(tracks.size());
    std::vector<int> latest(tracks.size());
    bool broken = true;
    double index = 0;
    // NOLINTNEXTLINE(bugprone-float-loop-counter): each time comes from a whole index, so no error adds up.
    for (double time = origin; time <= end + slack; time = origin + index * step) {
        std::size_t silent = 0;
        double resumes = std::numeric_limits<double>::infinity();
        for (std::size_t device = 0; device < tracks.size(); ++device) {
            const Track& track = tracks[device];
            int& at = next[device];
            const double now = track.rows.empty() ? time : time + same_instant(track);
            while (at < std::ssize(track.times) && track.times[at] <= now) {
                ++at;
            }
            latest[device] = at > 0 && time - track.times[at - 1] <= track.longest_gap ? at - 1 : -1;
            if (latest[device] < 0) {
                ++silent;
                resumes = at < std::ssize(track.times) ? std::min(resumes, track.times[at]) : resumes;
            }
        }
        if (silent == tracks.size() || (silent > 0 && break_at_gaps)) {
            // A pause may last for years, so it is crossed in one jump.
            const double jump = std::max(index + 1, std::ceil((resumes - origin) / step - 0.5));
            if (!(jump > index)) {
                break;
            }
            index = jump;
            broken = true;
            continue;
        }
        if (std::ssize(grid.times) >= most_rows) {
            throw InputError("Joining the devices at this rate gives more rows than the limit.")
                .fixed_by("rate", "Give a lower --rate.");
        }
        if (std::exchange(broken, false)) {
            grid.breaks.push_back(static_cast<int>(grid.times.size()));
        }
        grid.times.push_back(time);
        for (std::size_t device = 0; device < tracks.size(); ++device) {
            grid.latest[device].push_back(latest[device]);
        }
        ++index;
    }
    return grid;
}

void append_averaged(const Column& column, const Track& track, const TimeGrid& grid,
                     std::span<const int> latest, double scale, std::span<const double> missing,
                     std::vector<double>& cells) {
    for (int row = 0; row < std::ssize(latest); ++row) {
        const bool follows = row > 0 && latest[row - 1] >= 0 && !std::ranges::binary_search(grid.breaks, row);
        double sum = 0;
        int count = 0;
        for (int at = follows ? std::min(latest[row - 1] + 1, latest[row]) : latest[row];
             at >= 0 && at <= latest[row]; ++at) {
            if (const double cell = column.cells[track.rows[at]];
                !std::isnan(cell) && std::ranges::find(missing, cell) == missing.end()) {
                sum += scale > 0 ? std::round(cell * scale) : cell;
                ++count;
            }
        }
        const double mean = count == 0  ? Column::empty
                            : scale > 0 ? std::round(sum / count) / scale
                                        : sum / count;
        cells.push_back(std::isfinite(mean) ? mean : Column::empty);
    }
}

void OwnRows::add(const Sheet& sheet, const std::string& label, const Track& track, const TimeGrid& grid,
                  double step) {
    const auto column = std::ranges::find(sheet.columns, label, &Column::name);
    std::optional<CellCopier> copier;
    if (column != sheet.columns.end()) {
        labels.name = label;
        copier.emplace(*column, labels);
    }
    firsts.resize(std::max<std::size_t>(firsts.size(), 1));
    const std::vector<int>& latest = grid.latest[0];
    for (int row = 0; row < std::ssize(latest); ++row) {
        const bool ends = row + 1 == std::ssize(latest) || std::ranges::binary_search(grid.breaks, row + 1);
        const int end =
            ends ? static_cast<int>(
                       std::ranges::lower_bound(track.times, grid.times[row] + step - same_instant(track)) -
                       track.times.begin())
                 : latest[row + 1];
        for (int at = latest[row]; copier && at < end; ++at) {
            labels.cells.push_back((*copier)(track.rows[at]));
        }
        firsts.push_back(firsts.back() + std::max(0, end - latest[row]));
    }
}

double decimal_scale(const Column& column) {
    double scale = 1;
    for (const double cell : column.cells) {
        while (std::abs(cell * scale - std::round(cell * scale)) > 1e-12 * std::abs(cell * scale)) {
            scale *= 10;
            if (scale > 1e9) {
                return 0;
            }
        }
    }
    return scale;
}

} // namespace tacet
