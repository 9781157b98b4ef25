// A lesson is a JSON file that a teacher can write: docs/lessons.md describes it.
#pragma once

#include "experiment/experiment.h"

#include <optional>

namespace tacet {

// Something a step says will happen, in terms of figures_of().
struct Claim {
    std::string figure;
    std::optional<double> above;
    std::optional<double> below;
    std::optional<int> times_step; // the bounds are then multiples of that step's figure; steps count from 1

    void members(auto&& visit) {
        visit("figure", figure);
        visit("above", above);
        visit("below", below);
        visit("times_step", times_step);
    }
};

struct LessonStep {
    std::string text;
    std::optional<std::string> data; // these three replace or add to the lesson's own
    std::optional<std::string> view;
    std::optional<QJsonObject> settings;
    std::optional<std::vector<Claim>> claims;
    std::optional<std::string> plot; // The window highlights the plot of this name.

    void members(auto&& visit) {
        visit("text", text);
        visit("data", data);
        visit("view", view);
        visit("settings", settings);
        visit("claims", claims);
        visit("plot", plot);
    }
};

struct SettingChange {
    std::string name;
    std::string label;
    std::string value;
};

struct Lesson {
    std::string title;
    std::string introduction;
    std::string page;
    std::string data; // a demo, or a path from the lesson's folder
    std::optional<QJsonObject> recipe;
    std::optional<std::string> view;
    std::optional<QJsonObject> settings;
    std::vector<LessonStep> steps;
    std::optional<int> version; // Without one, settings default to what they did in format 1.

    // Steps count from 0 here. Whatever the lesson does not set is at its default.
    Setup setup(int step) const;
    std::string view_of(int step) const;

    // What a step changes from the one before, or the first from the defaults.
    std::vector<SettingChange> changes(int step) const;

    void members(auto&& visit) {
        visit("title", title);
        visit("introduction", introduction);
        visit("page", page);
        visit("data", data);
        visit("recipe", recipe);
        visit("view", view);
        visit("settings", settings);
        visit("steps", steps);
        visit("version", version);
    }
};

Lesson load_lesson(const std::string& path); // throws InputError
std::vector<std::string> built_in_lessons(); // paths, in teaching order

struct Verdict {
    bool holds;
    std::string sentence;
};

// Runs every step, and judges each claim.
std::vector<Verdict> check_claims(const Lesson& lesson, int threads, const Progress& progress = {});

} // namespace tacet
