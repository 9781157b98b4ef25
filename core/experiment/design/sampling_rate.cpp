#include "experiment/design/sampling_rate.h"

#include "data/recordings/table.h"

namespace tacet {

int scaled_window(int rows, double ratio) {
    return rows == 1 ? 1 : std::max(2, scaled_stride(rows, ratio));
}

int scaled_stride(int rows, double ratio) {
    return static_cast<int>(std::clamp(std::round(rows * ratio), 1.0, 1e9));
}

DataSource at_rate(DataSource source, const InputSpec& input, double hz) {
    const double ratio = hz * input.row_seconds;
    if (input.row_seconds == 0 || std::abs(ratio - 1) < 0.01) {
        return source;
    }
    if (ratio > 1 && !source.recipe.contains("rate")) {
        throw InputError("The data was recorded at {:.4g} Hz, so no model can be trained for {:g} Hz.",
                         1 / input.row_seconds, hz)
            .fixed_by("sampling-rate", "Give a lower --sampling-rate, or none.");
    }
    source.recipe["rate"] = hz;
    if (input.window_length > 1) {
        source.recipe["window"] = scaled_window(input.window_length, ratio);
        source.recipe["stride"] = scaled_stride(input.window_stride, ratio);
    }
    return source;
}

void settle_sampling_rate(DataSource& source, energy::EnergySettings& energy, const Progress& progress) {
    if (!energy.sampling_hz) {
        return;
    }
    if (const auto table = read_table(source, progress); table->row_seconds > 0) {
        source = at_rate(source,
                         {.window_length = table->samples.window_length,
                          .window_stride = table->samples.window_stride,
                          .row_seconds = table->row_seconds},
                         *std::exchange(energy.sampling_hz, std::nullopt));
    }
}

} // namespace tacet
