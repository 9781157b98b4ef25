#include "cli/data_options.h"

namespace tacet::cli {

Settings DataOptions::fields() {
    Settings settings{
        setting({"recipe", "Recipe",
                 "How to read the data: the name of a built-in recipe, a file, or JSON. Other data "
                 "options override it."},
                recipe_),
        setting({"device", "Device",
                 "A device and its columns, as in wrist=ax,ay,az or wrist=3-8 or wrist=wrist_*. "
                 "Repeatable. By default, columns that share a prefix make a device."},
                devices_)};
    const Settings others = overrides_.fields();
    settings.insert(settings.end(), others.begin(), others.end());
    return settings;
}

DataSource DataOptions::source() const {
    return source({});
}

DataSource DataOptions::source(const QJsonObject& saved) const {
    QJsonObject recipe = recipe_.empty() ? Recipe::from_json(saved).to_json() : load_recipe(recipe_);
    Recipe overrides = overrides_;
    for (const std::string& device : devices_) {
        overrides.devices.push_back(parse_device(device));
    }
    QJsonObject changes = overrides.to_json();
    changes.remove("version");
    for (auto entry = changes.begin(); entry != changes.end(); ++entry) {
        recipe.insert(entry.key(), entry.value());
    }
    return {path, Recipe::from_json(recipe).to_json()};
}

} // namespace tacet::cli
