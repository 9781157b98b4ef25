// The export of a gated network, compiled and loaded, so that a test can call its C functions.
#pragma once

#include "firmware/fixtures.h"

#include <QLibrary>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace tacet::testing {

using Message = std::vector<std::uint8_t>;

class CompiledNetwork {
public:
    // Each device has two states, so that a second network can share the air.
    struct Device {
        void (*init)(int unit);
        std::size_t (*step)(int unit, const std::int32_t* readings, std::uint8_t* message);
        int (*decided)(int unit);
        void (*set_network)(int unit, int number);
        void (*set_boot_number)(int number);
        void (*lost)();
        int (*faulty)();
        std::uint32_t (*sensors)();
        int (*idle_rows)();
        void (*skip)(int rows);
    };

    explicit CompiledNetwork(const gating::GatedModel& model) : exported_(bundle_for(model)) {
        std::string source =
            "#include \"m_centre.h\"\n#define WRAP(type, head, body) type head; type head { body; }\n"
            "static m_centre_state centre;\n"
            "WRAP(void, init(int number), m_centre_init(&centre); m_centre_set_network(&centre, "
            "(uint16_t)number))\n"
            "WRAP(int, receive(int id, const uint8_t* at, size_t n), return m_centre_receive(&centre, "
            "(uint16_t)id, at, n))\n"
            "WRAP(int, classify(void), return m_centre_classify(&centre))\n"
            "WRAP(int, missing(int id), return m_centre_missing(&centre, (uint16_t)id))\n";
        const std::vector<firmware::Program> programs = firmware::read_manifest(exported_.folder()).programs;
        for (std::size_t index = 0; index < model.devices.size(); ++index) {
            source += fmt::format(R"(#include "{0}.h"
static {0}_state state{1}[2];
WRAP(void, init{1}(int unit), {0}_init(state{1} + unit))
WRAP(size_t, step{1}(int unit, const int32_t* row, uint8_t* out), return {0}_step(state{1} + unit, row, out))
WRAP(int, decided{1}(int unit), return state{1}[unit].decided)
WRAP(void, network{1}(int unit, int number), {0}_set_network(state{1} + unit, (uint16_t)number))
WRAP(void, boot{1}(int number), {0}_set_boot_number(state{1}, (uint16_t)number))
WRAP(void, lost{1}(void), {0}_lost(state{1}))
WRAP(int, faulty{1}(void), return {0}_faulty(state{1}))
WRAP(uint32_t, sensors{1}(void), return {0}_sensors(state{1}))
WRAP(int, idle{1}(void), return {0}_idle_rows(state{1}))
WRAP(void, skip{1}(int rows), {0}_skip(state{1}, (uint16_t)rows))
)",
                                  programs[index].name, index);
        }
        if (model.devices.size() == 1) {
            source += fmt::format(R"(WRAP(int, answer(void), return {0}_answer(state0))
#ifdef M_BOARD_MOTION_STEP
WRAP(int, still(void), return {0}_still(state0))
WRAP(size_t, rest(int moved, uint8_t* out), return {0}_rest(state0, moved, out))
#endif
#ifdef M_NO_ALARM
WRAP(int, raised(void), return {0}_alarm(state0))
WRAP(int, heard(void), return m_centre_alarm(&centre))
WRAP(void, threshold(int label, int lead), {0}_set_threshold(state0, label, (int16_t)lead))
#endif
)",
                                  programs.front().name);
        }
        const QString path = exported_.scratch("calls.c");
        write_file(path.toStdString(), QByteArray::fromStdString(source));
        library_.setFileName(exported_.scratch("calls.so"));
        const ToolResult built =
            run_tool(QStringList{"cc", "-std=c99", "-shared", "-fPIC", "-Wl,-Bsymbolic",
                                 "-fsanitize=undefined,bounds-strict", "-fsanitize-undefined-trap-on-error",
                                 "-I" + exported_.file("src"), "-o", exported_.scratch("calls.so"), path} +
                     strict_flags());
        if (!built.succeeded) {
            throw std::runtime_error(built.output.left(3000).toStdString());
        }
        for (std::size_t index = 0; index < model.devices.size(); ++index) {
            Device& device = devices.emplace_back();
            const auto find = [&](auto& function, const char* name) {
                resolve(function, name + std::to_string(index));
            };
            find(device.init, "init");
            find(device.step, "step");
            find(device.decided, "decided");
            find(device.set_network, "network");
            find(device.set_boot_number, "boot");
            find(device.lost, "lost");
            find(device.faulty, "faulty");
            find(device.sensors, "sensors");
            find(device.idle_rows, "idle");
            find(device.skip, "skip");
        }
        resolve(init_centre, "init");
        resolve(receive_, "receive");
        resolve(classify, "classify");
        resolve(missing, "missing");
        resolve(answer, "answer");
        resolve(still, "still");
        resolve(rest, "rest");
        resolve(raised_alarm, "raised");
        resolve(heard_alarm, "heard");
        resolve(set_threshold, "threshold");
    }

    void restart() const {
        for (const Device& device : devices) {
            device.init(0);
            device.init(1);
        }
        init_centre(0);
    }

    Message step(int device, const std::int32_t* readings, int unit = 0) const {
        Message message(256);
        message.resize(devices[device].step(unit, readings, message.data()));
        return message;
    }

    bool receive(int device, const Message& message) const {
        return receive_(device, message.data(), message.size()) != 0;
    }

    std::vector<Device> devices;
    void (*init_centre)(int network) = nullptr;
    int (*classify)() = nullptr;
    int (*missing)(int device) = nullptr;

    // These are null unless the model has the call.
    int (*answer)() = nullptr;
    int (*still)() = nullptr;
    std::size_t (*rest)(int moved, std::uint8_t* message) = nullptr;
    int (*raised_alarm)() = nullptr;
    int (*heard_alarm)() = nullptr;
    void (*set_threshold)(int label, int lead) = nullptr;

private:
    static firmware::Bundle bundle_for(const gating::GatedModel& model) {
        return firmware::make_bundle(
            gating::GatingRun{.model = model, .transmit_rates = std::vector<double>(model.devices.size())},
            {"m", firmware::Packaging::cmake});
    }

    template <class Function>
    void resolve(Function& function, const std::string& name) {
        function = reinterpret_cast<Function>(library_.resolve(name.c_str()));
    }

    Exported exported_;
    QLibrary library_;
    int (*receive_)(int device, const std::uint8_t* message, std::size_t length) = nullptr;
};

} // namespace tacet::testing
