#include "firmware/export/gating_tables.h"

#include <fmt/format.h>

#include <vector>

namespace tacet::firmware {
namespace {

const std::string no_pointer = "NULL";

Initialiser dense(Tables& tables, const std::string& name, const gating::Layer& layer, int bits) {
    return Initialiser::record({{"weights", tables.table(name + "_weights", layer.weights)},
                                {"scales", tables.table(name + "_scales", layer.scales)},
                                {"inputs", layer.inputs},
                                {"outputs", layer.outputs},
                                {"bits", bits}});
}

std::string declare_memory(Tables& tables, const gating::Memory& memory) {
    return "&" +
           tables.constant("tacet_memory", "memory",
                           Initialiser::record({{"rates", tables.table("rates", memory.rates)},
                                                {"weights", tables.table("news_weights", memory.weights)},
                                                {"threshold", memory.threshold},
                                                {"heartbeat", memory.heartbeat},
                                                {"first_wait", memory.first_wait}}));
}

std::string declare_health(Tables& tables, const gating::Health& source, const tacet_health& health) {
    return "&" + tables.constant("tacet_health", "health",
                                 Initialiser::record({{"checks", tables.table("checks", source.checks)},
                                                      {"count", health.count},
                                                      {"unswitched", health.unswitched},
                                                      {"odd_samples", health.odd_samples},
                                                      {"together", health.together}}));
}

std::string declare_alarms(Tables& tables, const std::vector<tacet_alarm>& alarms) {
    std::vector<Initialiser> items;
    items.reserve(alarms.size());
    for (const tacet_alarm& alarm : alarms) {
        items.push_back(Initialiser::record({{"label", alarm.label},
                                             {"threshold", alarm.threshold},
                                             {"samples", alarm.samples},
                                             {"release", alarm.release},
                                             {"quiet", alarm.quiet}}));
    }
    return items.empty() ? no_pointer : tables.constant("tacet_alarm", "alarms[]", Initialiser::array(items));
}

std::string declare_novelty(Tables& tables, const gating::Novelty& source) {
    const tacet_novelty novelty = source.descriptor();
    return "&" +
           tables.constant("tacet_novelty", "novelty",
                           Initialiser::record({{"places", tables.table("novelty_places", source.places)},
                                                {"centres", tables.table("novelty_centres", source.centres)},
                                                {"weights", tables.table("novelty_weights", source.weights)},
                                                {"limit", novelty.limit},
                                                {"values", novelty.values},
                                                {"prototypes", novelty.prototypes}}));
}

} // namespace

void declare_device(Tables& tables, const gating::GatedModel& model, int device) {
    const gating::DeviceModel& source = model.devices[device];
    const gating::DeviceDescriptor code(model, device);
    const gating::Steps steps = source.steps.value_or(gating::Steps());
    const tacet_gate& gate = code.gate;
    const std::string layers = tables.constant(
        "tacet_gate", "gate",
        Initialiser::record({{"standardise", tables.table("standardise", source.standardise)},
                             {"cut_features", tables.table("cut_features", steps.features)},
                             {"cuts", tables.table("cuts", steps.cuts)},
                             {"switched", tables.table("switched", code.switched_inputs)},
                             {"encode", tables.table("encode", source.encode)},
                             {"hidden", dense(tables, "hidden", source.hidden, gate.bits)},
                             {"gates", dense(tables, "gates", source.gates, gate.bits)},
                             {"compress", dense(tables, "compress", source.compress, gate.bits)},
                             {"features", gate.features},
                             {"inputs", gate.inputs},
                             {"flags", gate.flags},
                             {"values", gate.values},
                             {"checksum_seed", gate.checksum_seed},
                             {"threshold", gate.threshold},
                             {"kind", gate.kind},
                             {"bits", gate.bits}}));
    tables.constant(
        "tacet_device", "device",
        Initialiser::record(
            {{"gate", "&" + layers},
             {"memory", source.memory ? declare_memory(tables, *source.memory) : no_pointer},
             {"health", source.health ? declare_health(tables, *source.health, code.health) : no_pointer}}));
    tables.constant("tacet_rows", "rows",
                    Initialiser::record(
                        {{"roles", source.health ? tables.table("roles", source.health->roles) : no_pointer},
                         {"axes", tables.table("motion_axes", code.axes)},
                         {"channels", code.rows.channels},
                         {"length", code.rows.length},
                         {"stride", code.rows.stride},
                         {"start_up", code.rows.start_up}}));
}

void declare_centre(Tables& tables, const gating::GatedModel& model, const std::string& prefix) {
    const gating::CentreDescriptor code(model);
    const tacet_fusion& fusion = code.fusion;
    std::vector<Initialiser> links;
    for (const tacet_fusion_link& link : code.links) {
        const std::string decode =
            tables.table(fmt::format("decode{}", links.size()), model.devices[links.size()].decode);
        links.push_back(Initialiser::record({{"decode", decode},
                                             {"first", link.first},
                                             {"values", link.values},
                                             {"checksum_seed", link.checksum_seed}}));
    }
    std::vector<Initialiser> layers;
    layers.reserve(model.fusion.size());
    for (const gating::Layer& layer : model.fusion) {
        layers.push_back(dense(tables, fmt::format("layer{}", layers.size()), layer, model.bits));
    }
    tables.constant(
        "tacet_fusion", "fusion",
        Initialiser::record(
            {{"links", tables.constant("tacet_fusion_link", "links[]", Initialiser::array(links))},
             {"layers", tables.constant("tacet_dense", "layers[]", Initialiser::array(layers))},
             {"devices", fusion.devices},
             {"values", fusion.values},
             {"summed", fusion.summed},
             {"widest", fusion.widest},
             {"cell_size", fusion.cell_size},
             {"presence", fusion.presence},
             {"layer_count", fusion.layer_count},
             {"cell", fusion.cell},
             {"bits", fusion.bits}}));
    const bool refuses = code.centre.novelty != nullptr;
    tables.constant(
        "tacet_centre", "centre",
        Initialiser::record(
            {{"fusion", "&" + prefix + "_fusion"},
             {"alarms", declare_alarms(tables, code.alarms)},
             {"novelty", refuses ? declare_novelty(tables, *model.decision->novelty) : no_pointer},
             {"expiry", code.centre.expiry},
             {"alarm_count", code.centre.alarm_count}}));
}

void declare_board(Tables& tables, const gating::GatedModel& model, const std::string& prefix) {
    const tacet_sensing sensing = gating::sensing_descriptor(model);
    const bool refuses = model.decision && model.decision->novelty;
    tables.constant(
        "tacet_board", "board",
        Initialiser::record(
            {{"device", "&" + prefix + "_device"},
             {"centre", "&" + prefix + "_centre"},
             {"novelty", refuses ? declare_novelty(tables, *model.decision->novelty) : no_pointer},
             {"sensing", Initialiser::record({{"motion", sensing.motion},
                                              {"calm", sensing.calm},
                                              {"level", sensing.level},
                                              {"rule", sensing.rule},
                                              {"ahead", sensing.ahead}})}}));
}

void declare_receiver(Tables& tables, const gating::GatedModel& model) {
    const gating::CentreDescriptor code(model);
    declare_alarms(tables, code.alarms);
    tables.constant("tacet_receiver", "receiver",
                    Initialiser::record({{"checksum_seed", code.receiver.checksum_seed},
                                         {"classes", code.receiver.classes},
                                         {"expiry", code.receiver.expiry},
                                         {"alarm_count", code.receiver.alarm_count}}));
}

CentreRam centre_ram(const gating::GatedModel& model, bool has_layers) {
    const std::size_t alarms = model.decision ? model.decision->alarms.size() : 0;
    return {
        fmt::format("    tacet_centre_state centre;\n    tacet_peer links[{}];\n{}{}    int16_t scores[{}]; "
                    "/* {} */\n",
                    model.devices.size(),
                    alarms > 0 ? fmt::format("    tacet_alarm_state alarms[{}];\n", alarms) : "",
                    has_layers ? fmt::format("    int16_t work[{}];\n", model.centre_cost().work_count) : "",
                    model.classes.size(),
                    has_layers ? "of the last sample classified, in 256ths of a nat"
                               : "256 for the answer, and otherwise 0; only the board has the real ones"),
        fmt::format(
            "    const tacet_centre_ram ram = {{&state->centre, state->links, {}, {}, state->scores}};\n",
            alarms > 0 ? "state->alarms" : "NULL", has_layers ? "state->work" : "NULL")};
}

} // namespace tacet::firmware
