#include "data/catalogue/demos.h"

#include "data/catalogue/falls_demo.h"
#include "data/source.h"
#include "support/json.h"
#include "support/random.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tacet {
namespace {

// Nearly normal, from whole numbers alone, so that a demo is the same on every machine.
double noise(Random& random) {
    const std::uint64_t bits = random.next();
    const auto sum = (bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U);
    return (static_cast<double>(sum) - 131070) / 37837.2;
}

double hundredths(double value) {
    return std::floor(value * 100 + 0.5) / 100;
}

void add_text(Column& column, const std::string& text) {
    column.cells.push_back(column.text_cell(text));
}

// Sitting moves nothing. Every other activity shows plainly on one device and faintly on one or two more, so
// a device that keeps quiet while it sees nothing loses little, and no few devices can tell them all apart.
Sheet body(const Progress&) {
    constexpr int subjects = 9;
    constexpr int bouts = 4;
    constexpr int bout_rows = 72;
    constexpr std::array devices{"wrist", "chest", "hip", "thigh", "ankle"};
    constexpr std::array axes{"x", "y", "z", "motion"};
    constexpr std::array rest{0.0, 0.0, 9.8, 3.0};
    using Signature = std::array<double, axes.size()>; // Its unit is the deviation of the noise.
    using Signatures = std::array<Signature, devices.size()>;
    struct Activity {
        const char* name;
        Signatures signatures;
    };
    constexpr std::array<Activity, 6> activities{{
        {"sitting", {}},
        {"typing", {{{2.6, -1.2, -1.8, 2.2}, {0.5, 0, 0, 0}, {}, {}, {}}}},
        {"rowing", {{{-0.4, 0.8, 0, 0.7}, {2.4, 1.0, -1.6, 2.6}, {}, {0, 0.5, 0, 0.3}, {}}}},
        {"stairs", {{{}, {0, -0.4, 0, 0.3}, {-1.8, 2.2, 1.0, 2.6}, {}, {0.5, 0, 0, 0.9}}}},
        {"cycling", {{{}, {}, {0.5, 0, 0, 0}, {2.2, -1.4, -1.6, 2.6}, {0, -0.8, 0, 0.6}}}},
        {"walking", {{{0, 0, 0.4, 0.4}, {}, {0, 0.4, 0, 0.8}, {}, {2.0, 1.4, -1.2, 2.9}}}},
    }};
    Sheet sheet;
    std::vector<std::string> names{"subject", "activity"};
    for (const char* device : devices) {
        for (const char* axis : axes) {
            names.push_back(fmt::format("{}_{}", device, axis));
        }
    }
    sheet.name_columns(names);
    Random random(1);
    for (int subject = 1; subject <= subjects; ++subject) {
        std::array<double, devices.size() * axes.size()> mounting{};
        std::ranges::generate(mounting, [&] { return 0.2 * noise(random); });
        std::vector<int> plan(bouts * activities.size());
        std::iota(plan.begin(), plan.end(), 0);
        random.shuffle(plan);
        for (const int bout : plan) {
            const Activity& activity = activities[bout % activities.size()];
            const double vigour = 0.85 + 0.35 * random.uniform();
            for (int row = 0; row < bout_rows; ++row) {
                add_text(sheet.columns[0], fmt::format("subject {}", subject));
                add_text(sheet.columns[1], activity.name);
                for (std::size_t channel = 0; channel < mounting.size(); ++channel) {
                    const std::size_t axis = channel % axes.size();
                    const double signal = vigour * activity.signatures[channel / axes.size()][axis];
                    sheet.columns[2 + channel].cells.push_back(
                        hundredths(rest[axis] + 0.8 * (signal + mounting[channel] + noise(random))));
                }
            }
        }
    }
    return sheet;
}

// Every slider matters here. Activities last only seconds, so a silent device soon misleads the centre. Four
// of them differ only in pace. A device's channels sway together by more than that, and it takes exact
// weights to cancel the sway.
Sheet workout(const Progress&) {
    constexpr int subjects = 9;
    constexpr int seconds = 1200;
    constexpr std::array devices{"wrist", "chest", "hip", "ankle"};
    constexpr std::array axes{"x", "y", "z", "motion"};
    constexpr std::array swaying{2.6, 0.9, -1.6, 0.5}; // In deviations of the noise, like the signatures.
    constexpr std::array activities{"resting", "strolling", "walking", "jogging",
                                    "running", "cycling",   "rowing",  "skipping"};
    constexpr std::array paces{1.25, 1.7, 2.1}; // Of walking, jogging and running, where strolling has 0.8.
    using Readings = std::array<double, devices.size() * axes.size()>;
    Random random(5);
    std::array<Readings, activities.size()> signatures{};
    for (std::size_t activity = 1; activity < activities.size(); ++activity) {
        for (std::size_t channel = 0; channel < Readings().size(); ++channel) {
            const bool faster = activity >= 2 && activity < 2 + paces.size();
            signatures[activity][channel] = faster ? signatures[1][channel] * paces[activity - 2] / 0.8
                                                   : (activity == 1 ? 1.2 : 1.5) * noise(random);
        }
    }
    Sheet sheet;
    std::vector<std::string> names{"subject", "seconds", "activity"};
    for (const char* device : devices) {
        for (const char* axis : axes) {
            names.push_back(fmt::format("{}_{}", device, axis));
        }
    }
    sheet.name_columns(names);
    for (int subject = 1; subject <= subjects; ++subject) {
        Readings mounting{};
        std::ranges::generate(mounting, [&] { return 0.15 * noise(random); });
        std::size_t activity = 0;
        for (int second = 0, next_change = 0; second < seconds; ++second) {
            if (second == next_change) {
                activity = (activity + 1 + random.below(activities.size() - 1)) % activities.size();
                next_change += 6 + static_cast<int>(random.below(20));
            }
            add_text(sheet.columns[0], fmt::format("subject {}", subject));
            sheet.columns[1].cells.push_back(second);
            add_text(sheet.columns[2], activities[activity]);
            double sway = 0;
            for (std::size_t channel = 0; channel < mounting.size(); ++channel) {
                sway = channel % axes.size() == 0 ? noise(random) : sway;
                sheet.columns[3 + channel].cells.push_back(
                    hundredths(signatures[activity][channel] + mounting[channel] +
                               sway * swaying[channel % axes.size()] + noise(random)));
            }
        }
    }
    return sheet;
}

// One board in a power tool, read 25 times a second. The tool lies still for half of the time. Its
// accelerometer tells most uses apart, but tightening and loosening shake it alike, and only the gyroscope
// sees which way it turns.
Sheet board(const Progress&) {
    constexpr int subjects = 9;
    constexpr int rate = 25;
    constexpr int rows = 900 * rate;
    using Vector = std::array<double, 3>;
    struct Use {
        const char* name;
        Vector gravity; // It is in g, as are the next two.
        Vector swing;
        double shaking;
        int period;  // The rows of one swing.
        double spin; // About the x axis, in degrees a second, as is the next.
        double sway;
    };
    constexpr std::array<Use, 6> uses{{
        {"still", {0, 0, 1}, {}, 0.003, 1, 0, 0},
        {"carried", {0.6, 0.2, 0.77}, {0.22, 0.1, 0.2}, 0.09, 14, 0, 60},
        {"drilling", {0.3, 0.1, 0.95}, {0.05, 0.05, 0.05}, 0.2, 5, 0, 8},
        {"hammering", {0.4, 0.1, 0.9}, {0.55, 0.1, 0.2}, 0.22, 8, 0, 25},
        {"tightening", {0.1, 0.4, 0.9}, {0.05, 0.16, 0.1}, 0.1, 20, 22, 30},
        {"loosening", {0.1, 0.4, 0.9}, {0.05, 0.16, 0.1}, 0.1, 20, -22, 30},
    }};
    Sheet sheet;
    sheet.name_columns({"subject", "activity", "acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"});
    Random random(6);
    for (int subject = 1; subject <= subjects; ++subject) {
        const double name = sheet.columns[0].text_cell(fmt::format("subject {}", subject));
        std::size_t last = 0;
        for (int row = 0; row < rows;) {
            last = last != 0 && random.below(3) == 0 ? 0 : 1 + random.below(uses.size() - 1);
            const Use& use = uses[last];
            const double label = sheet.columns[1].text_cell(use.name);
            const double vigour = 0.7 + 0.6 * random.uniform();
            Vector tilt{};
            std::ranges::generate(tilt, [&] { return 0.12 * noise(random); });
            const int length =
                (last == 0 ? 3 : 1) * (6 * rate + static_cast<int>(random.below(std::size_t{14} * rate)));
            for (const int end = std::min(rows, row + length); row < end; ++row) {
                const double wave = vigour * (std::abs(4.0 * (row % use.period) / use.period - 2) - 1);
                sheet.columns[0].cells.push_back(name);
                sheet.columns[1].cells.push_back(label);
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    const double force = use.gravity[axis] + tilt[axis] + use.swing[axis] * wave +
                                         vigour * use.shaking * noise(random);
                    const double turn = (axis == 0 ? vigour * use.spin : 0) + use.sway * wave +
                                        (0.3 + 60 * use.shaking) * noise(random);
                    sheet.columns[2 + axis].cells.push_back(std::floor(force * 1000 + 0.5) / 1000);
                    sheet.columns[5 + axis].cells.push_back(std::floor(turn * 10 + 0.5) / 10);
                }
            }
        }
    }
    return sheet;
}

// The first two centres are positive.
Sheet four_gaussians(const std::array<std::array<double, 2>, 4>& centres, double deviation) {
    Sheet sheet;
    sheet.name_columns({"x1", "x2", "class"});
    Random random(2);
    for (int row = 0; row < 2400; ++row) {
        for (int axis = 0; axis < 2; ++axis) {
            sheet.columns[axis].cells.push_back(
                hundredths(centres[row % 4][axis] + deviation * noise(random)));
        }
        add_text(sheet.columns[2], row % 4 < 2 ? "positive" : "negative");
    }
    return sheet;
}

// Neither a line nor one device separates the classes. The sign of max(x1, 0) - x2 does, with the first
// device silent half of the time.
Sheet gaussians_a(const Progress&) {
    return four_gaussians({{{-8, -1.4}, {8, 6}, {-8, 6}, {1.2, 2.8}}}, 0.4);
}

// The sign of max(x1, 0) - |x2|, which takes two gates on the second device.
Sheet gaussians_b(const Progress&) {
    return four_gaussians({{{2, 0}, {7, 4}, {2, 4}, {4, -7}}}, 0.45);
}

// Each camera gives a noisy linear view of a person's 16 hidden traits, or noise if the person is out of
// sight.
Sheet large(const Progress& progress) {
    constexpr int cameras = 8;
    constexpr int features = 2048;
    constexpr int people = 707;
    constexpr int rows = 5 * people;
    constexpr int traits = 16;
    Sheet sheet;
    Random random(3);
    std::vector<std::array<double, traits>> looks(people);
    for (auto& look : looks) {
        std::ranges::generate(look, [&] { return noise(random); });
    }
    sheet.columns.reserve(1 + cameras * features);
    Column& label = sheet.columns.emplace_back("class");
    for (int row = 0; row < rows; ++row) {
        add_text(label, fmt::format("person {}", row % people + 1));
    }
    for (int camera = 0; camera < cameras; ++camera) {
        std::vector<double> in_sight(rows);
        std::ranges::generate(in_sight, [&] { return random.below(2); });
        for (int feature = 0; feature < features; ++feature) {
            progress.report((camera * features + feature) / double{cameras * features}, "Simulating");
            std::vector<double>& cells =
                sheet.columns.emplace_back(fmt::format("camera{}_{}", camera + 1, feature + 1)).cells;
            const std::size_t one = random.below(traits);
            const std::size_t other = random.below(traits);
            cells.resize(rows);
            for (int row = 0; row < rows; ++row) {
                const auto& look = looks[row % people];
                cells[row] = hundredths(in_sight[row] * (0.5 + look[one] - look[other]) + noise(random));
            }
        }
    }
    return sheet;
}

// Half-way, each state of a machine takes on the readings that the next had before.
Sheet drift(const Progress&) {
    constexpr int rows = 32'000;
    constexpr std::array states{"idle", "cutting", "drilling", "jammed"};
    constexpr std::array<std::array<double, 6>, 4> means{
        {{0, 0, 0, 0, 0, 0}, {2.5, 1, 2, 0, 0.5, 1.5}, {1, 2.5, 0, 2, 2, 0}, {3, 3, 2.5, 2.5, -1, -1}}};
    Sheet sheet;
    sheet.name_columns({"seconds", "class", "motor_current", "motor_speed", "bearing_noise",
                        "bearing_vibration", "coolant_flow", "coolant_pressure"});
    Random random(4);
    for (int row = 0; row < rows; ++row) {
        const std::size_t state = random.below(states.size());
        sheet.columns[0].cells.push_back(row);
        add_text(sheet.columns[1], states[state]);
        const auto& mean = means[(state + (row < rows / 2 ? 0 : 1)) % states.size()];
        for (std::size_t channel = 0; channel < mean.size(); ++channel) {
            sheet.columns[2 + channel].cells.push_back(hundredths(10 + mean[channel] + noise(random)));
        }
    }
    return sheet;
}

struct Simulation {
    const char* path;
    const char* title;
    Sheet (*make)(const Progress&);
    double period;             // It is in seconds, or 0 without a clock.
    const char* recipe = "{}"; // It holds the other keys.
};

constexpr std::array<Simulation, 8> simulations{{
    {"demo:workout", "Workout (simulated)", workout, 1},
    {"demo:body", "Body sensors (simulated)", body, 1},
    {"demo:board", "One board in a tool (simulated)", board, 0.04,
     R"({"window": 25, "features": ["mean", "deviation"], "units": ["acc_*=g", "gyro_*=deg/s"],
         "devices": [{"name": "board", "columns": ["acc_*", "gyro_*"]}]})"},
    {"demo:falls", "Falls (simulated)", falls_demo, 1},
    {"demo:gaussians-a", "Four Gaussians A (simulated)", gaussians_a, 0},
    {"demo:gaussians-b", "Four Gaussians B (simulated)", gaussians_b, 0},
    {"demo:drift", "Drifting machine (simulated)", drift, 1},
    {"demo:large", "Eight cameras, 707 people (simulated)", large, 0},
}};

const Simulation& find_simulation(const std::string& path) {
    std::vector<std::string> paths;
    for (const Simulation& simulation : simulations) {
        if (simulation.path == path) {
            return simulation;
        }
        paths.emplace_back(simulation.path);
    }
    throw InputError("There is no {}. The demos are {}.", path, join(paths, ", "));
}

} // namespace

std::vector<Demo> demos() {
    std::vector<Demo> list;
    list.reserve(simulations.size());
    for (const Simulation& simulation : simulations) {
        list.push_back({simulation.path, simulation.title});
    }
    return list;
}

bool is_demo(const std::string& path) {
    return path.starts_with("demo:");
}

std::string demo_title(const std::string& path) {
    return find_simulation(path).title;
}

QJsonObject demo_recipe(const std::string& path) {
    const Simulation& simulation = find_simulation(path);
    QJsonObject recipe = parse_json_object(simulation.recipe, path);
    if (simulation.period > 0) {
        recipe.insert("row-seconds", simulation.period);
    }
    return recipe;
}

Sheet demo_sheet(const std::string& path, const Progress& progress) {
    Sheet sheet = find_simulation(path).make(progress);
    sheet.named = true;
    sheet.files.push_back({path});
    sheet.lines.resize(sheet.columns[0].cells.size());
    std::iota(sheet.lines.begin(), sheet.lines.end(), 1);
    return sheet;
}

} // namespace tacet
