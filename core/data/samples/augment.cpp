#include "data/samples/augment.h"

namespace tacet {

bool has_axes(const Dataset& data) {
    return data.table && std::ranges::any_of(data.input.devices, [](const DeviceInput& device) {
               return device.axes.has_value();
           });
}

Dataset make_copies(const Dataset& data, std::span<const int> /*samples*/, const CopySettings& /*settings*/,
                    int /*threads*/) {
    return {.split = data.split, .input = data.input, .classes = data.classes, .clocked = data.clocked};
}

} // namespace tacet
