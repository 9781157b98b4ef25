#include "gating/model/descriptors.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

namespace tacet::gating {

namespace {

// One device's descriptor and RAM.
struct DeviceNode {
    DeviceNode(const GatedModel& model, int index)
        : descriptor(model, index), cost(model.device_cost(index)), kept(kept_count(model.devices[index])),
          message(cost.message_bytes) {}

    DeviceDescriptor descriptor;
    Cost cost;
    tacet_board_state state{}; // A device of a network uses only the `device` in it.
    std::vector<std::int16_t> kept;
    std::vector<std::uint8_t> message;
    std::size_t length = 0; // The last message has this many bytes.
    std::size_t first_feature = 0;
    std::size_t first_word = 0;
};

struct CentreNode {
    explicit CentreNode(const CentreDescriptor& descriptor)
        : links(descriptor.fusion.devices), alarms(descriptor.alarms.size()),
          work(tacet_fusion_work_count(&descriptor.fusion)),
          scores(tacet_fusion_classes(&descriptor.fusion)) {}

    tacet_centre_ram ram() { return {&state, links.data(), alarms.data(), work.data(), scores.data()}; }

    void restart(std::uint16_t network) {
        state = {.network = network};
        std::ranges::fill(links, tacet_peer{});
        std::ranges::fill(alarms, tacet_alarm_state{});
        std::ranges::fill(work, 0);
    }

    tacet_centre_state state{};
    std::vector<tacet_peer> links;
    std::vector<tacet_alarm_state> alarms;
    std::vector<std::int16_t> work;
    std::vector<std::int16_t> scores;
};

// A board's encoded words are these, and then its scores and its rounded state.
enum BoardWord : std::uint8_t { board_code, board_alarms, board_sensed, board_still, board_words };

} // namespace

struct Runner::Nodes {
    explicit Nodes(const GatedModel& model) : descriptor(model), centre(descriptor), receiver(descriptor) {
        std::size_t features = 0;
        for (const DeviceModel& tables : model.devices) {
            DeviceNode& device = devices.emplace_back(model, static_cast<int>(devices.size()));
            tacet_gate& gate = device.descriptor.gate;
            widen(gate.hidden, tables.hidden);
            widen(gate.gates, tables.gates);
            widen(gate.compress, tables.compress);
            device.first_feature = std::exchange(features, features + gate.features);
            device.first_word = encoded.size();
            encoded.resize(encoded.size() + (gate.values > 0 ? 1 + gate.values : 0));
            work.resize(std::max<std::size_t>(work.size(), device.cost.work_count));
        }
        for (std::size_t layer = 0; layer < model.fusion.size(); ++layer) {
            widen(descriptor.layers[layer], model.fusion[layer]);
        }
        if (model.sends_answers()) {
            board = board_descriptor(model, devices.front().descriptor, descriptor);
            encoded.resize(board_words + centre.scores.size() + descriptor.fusion.values);
        }
    }

    // The same weights stored in one or two whole bytes take the device code's quick loops.
    void widen(tacet_dense& dense, const Layer& layer) {
        if (dense.bits % 8 != 0) {
            const std::uint8_t bits = dense.bits < 8 ? 8 : 16;
            Layer& wide = widened.emplace_back();
            for (int output = 0; output < layer.outputs; ++output) {
                wide.append_row(layer.row(output, dense.bits), bits);
            }
            dense.weights = wide.weights.data();
            dense.bits = bits;
        }
    }

    // This one hears the radio.
    CentreNode& listener() { return board ? receiver : centre; }

    CentreDescriptor descriptor;
    CentreNode centre; // A board runs it itself, and `receiver` listens to the board.
    CentreNode receiver;
    std::deque<DeviceNode> devices;
    std::optional<tacet_board> board;
    std::vector<Layer> widened;
    std::vector<std::int16_t> encoded;
    std::vector<std::int16_t> work;
    std::uint16_t network = 0;
    int answer = unknown_class;
    bool sensed = true;
    bool still = false;
};

Runner::Runner(const GatedModel& model) : nodes_(std::make_unique<Nodes>(model)) {}
Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;
Runner::~Runner() = default;

int Runner::predict(std::span<const std::int16_t> features, std::span<const RowFacts> facts) {
    for (int device = 0; device < devices(); ++device) {
        think(device, features, facts, nodes_->encoded);
        receive(device, transmit(device, nodes_->encoded));
    }
    return classify();
}

std::vector<RowFacts> Runner::facts(std::span<const std::int32_t> readings) const {
    std::vector<RowFacts> all;
    for (const DeviceNode& device : nodes_->devices) {
        const tacet_rows& rows = device.descriptor.rows;
        tacet_rows_state state{};
        tacet_motion_state motion{};
        tacet_facts found{};
        for (int row = 0; row < rows.length; ++row, readings = readings.subspan(rows.channels)) {
            tacet_rows_step(&rows, &state, &motion, readings.data(), &found);
        }
        all.push_back({found.step, found.lacks});
    }
    return all;
}

void Runner::restart() {
    for (int device = 0; device < devices(); ++device) {
        restart(device);
    }
    nodes_->listener().restart(nodes_->network);
}

void Runner::restart(int device) {
    DeviceNode& node = nodes_->devices[device];
    node.state = {.device = {.sender = {.network = nodes_->network}}};
    std::ranges::fill(node.kept, 0);
    if (nodes_->board) {
        nodes_->centre.restart(nodes_->network);
    }
}

void Runner::set_network(int number) {
    nodes_->network = nodes_->listener().state.network = static_cast<std::uint16_t>(number);
    for (DeviceNode& device : nodes_->devices) {
        device.state.device.sender.network = nodes_->network;
    }
}

std::size_t Runner::encoded_size() const {
    return nodes_->encoded.size();
}

// The words are a copy of what the device code hands from thinking to speaking, which transmit() puts back.
void Runner::think(int device, std::span<const std::int16_t> features, std::span<const RowFacts> facts,
                   std::span<std::int16_t> encoded) {
    DeviceNode& node = nodes_->devices[device];
    const tacet_device& code = node.descriptor.device;
    const tacet_facts found =
        facts.empty() ? tacet_facts{UINT32_MAX, 0} : tacet_facts{facts[device].step, facts[device].lacks};
    std::int16_t* words = encoded.data() + node.first_word;
    if (const auto& board = nodes_->board) {
        CentreNode& centre = nodes_->centre;
        const tacet_centre_ram ram = centre.ram();
        words[board_still] = node.state.sensing.rest > 0 ? 1 : 0;
        words[board_sensed] =
            static_cast<std::int16_t>(tacet_sensing_senses(&board->sensing, &node.state.sensing));
        tacet_board_think(&*board, &node.state, node.kept.data(), &ram, features.data(), &found,
                          nodes_->work.data());
        words[board_code] = static_cast<std::int16_t>(node.state.code);
        words[board_alarms] = static_cast<std::int16_t>(centre.state.started);
        std::ranges::copy(held(), std::ranges::copy(centre.scores, words + board_words).out);
    } else if (code.gate->values > 0) {
        words[0] = tacet_device_think(&code, &node.state.device, node.kept.data(),
                                      &features[node.first_feature], found.lacks, 1, nodes_->work.data(),
                                      reinterpret_cast<std::uint8_t*>(words + 1));
        if (code.memory != nullptr) {
            std::copy_n(node.kept.begin(), code.gate->values, words + 1);
        }
    }
}

std::span<const std::uint8_t> Runner::transmit(int device, std::span<const std::int16_t> encoded) {
    DeviceNode& node = nodes_->devices[device];
    const tacet_device& code = node.descriptor.device;
    const std::int16_t* words = encoded.data() + node.first_word;
    if (const auto& board = nodes_->board) {
        CentreNode& centre = nodes_->centre;
        const tacet_centre_ram ram = centre.ram();
        node.state.code = static_cast<std::uint16_t>(words[board_code]);
        centre.state.started = static_cast<std::uint16_t>(words[board_alarms]);
        nodes_->sensed = words[board_sensed] != 0;
        nodes_->still = words[board_still] != 0;
        std::copy_n(words + board_words, centre.scores.size(), centre.scores.begin());
        std::copy_n(words + board_words + centre.scores.size(), code.gate->values, centre.work.begin());
        node.length = tacet_board_speak(&*board, &node.state, &ram, node.message.data());
    } else if (code.gate->values > 0) {
        if (code.memory != nullptr) {
            std::copy_n(words + 1, code.gate->values, node.kept.begin());
        } else if (words[0] == TACET_DEVICE_READY) {
            std::memcpy(node.message.data(), words + 1,
                        tacet_dense_packed_bytes(code.gate->values, code.gate->bits));
        }
        node.length = tacet_device_speak(&code, &node.state.device, node.kept.data(),
                                         static_cast<std::uint8_t>(words[0]), node.message.data());
    }
    return message(device);
}

void Runner::lost(int device) {
    tacet_sender_lost(&nodes_->devices[device].state.device.sender);
}

bool Runner::receive(int device, std::span<const std::uint8_t> message) {
    const tacet_centre_ram ram = nodes_->listener().ram();
    const CentreDescriptor& code = nodes_->descriptor;
    const auto sender = static_cast<std::uint16_t>(device);
    return (nodes_->board
                ? tacet_receiver_receive(&code.receiver, &ram, sender, message.data(), message.size())
                : tacet_centre_receive(&code.centre, &ram, sender, message.data(), message.size())) != 0;
}

int Runner::classify() {
    const tacet_centre_ram ram = nodes_->listener().ram();
    nodes_->answer = nodes_->board ? tacet_receiver_classify(&nodes_->descriptor.receiver, &ram)
                                   : tacet_centre_classify(&nodes_->descriptor.centre, &ram);
    // A receiver hears of an alarm through its message, and notes it as pending.
    if (nodes_->board) {
        ram.state->started = 0;
        for (int index = 0; tacet_alarm_state & alarm : nodes_->receiver.alarms) {
            ram.state->started |= std::exchange(alarm.pending, 0) << index++;
        }
    }
    return nodes_->answer;
}

int Runner::devices() const {
    return nodes_->descriptor.fusion.devices;
}

int Runner::answer() const {
    return nodes_->answer;
}

std::span<const std::uint8_t> Runner::message(int device) const {
    const DeviceNode& node = nodes_->devices[device];
    return std::span(node.message).first(node.length);
}

const std::vector<std::int16_t>& Runner::scores() const {
    return nodes_->centre.scores;
}

std::span<const std::int16_t> Runner::held() const {
    return std::span(nodes_->centre.work).first(nodes_->descriptor.fusion.values);
}

std::uint16_t Runner::alarms() const {
    return nodes_->listener().state.started;
}

int Runner::age(int device) const {
    const tacet_peer& link = nodes_->listener().links[device];
    return link.alive != 0 && link.faulty == 0 ? link.age : -1;
}

bool Runner::missing(int device) const {
    return tacet_peer_missing(&nodes_->listener().links[device], nodes_->descriptor.centre.expiry) != 0;
}

bool Runner::faulty(int device) const {
    return nodes_->listener().links[device].faulty != 0;
}

bool Runner::sensed() const {
    return nodes_->sensed;
}

bool Runner::still() const {
    return nodes_->still;
}

int Runner::operations() const {
    std::int64_t sum = 0;
    for (const DeviceNode& device : nodes_->devices) {
        sum += device.cost.multiply_adds + (device.length > 0 ? device.cost.message_multiply_adds : 0);
    }
    return nodes_->still ? 0 : static_cast<int>(std::min<std::int64_t>(sum, INT32_MAX));
}

} // namespace tacet::gating
