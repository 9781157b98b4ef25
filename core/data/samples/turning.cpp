#include "data/samples/turning.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tacet {
namespace {

Eigen::Matrix3d random_turn(const CopySettings& settings, Random& random) {
    Eigen::Vector4d normals;
    for (double& normal : normals) {
        normal = random.normal();
    }
    // A quaternion of four normal numbers is as likely to point any way as any other.
    const Eigen::Vector3d angles = normals.head<3>() * settings.degrees * std::numbers::pi / 180;
    return settings.degrees >= 180
               ? Eigen::Quaterniond(normals).normalized().toRotationMatrix()
               : Eigen::AngleAxisd(angles.norm(), normals.head<3>().normalized()).toRotationMatrix();
}

} // namespace

void turn_readings(std::span<std::int32_t> readings, std::size_t rows, const InputSpec& input,
                   const CopySettings& settings, Random& random) {
    constexpr double largest = 2147483647;
    for (const DeviceInput& device : input.devices) {
        const std::size_t width = device.channels.size();
        const Eigen::Matrix3d turn =
            device.axes ? random_turn(settings, random) : Eigen::Matrix3d::Identity();
        for (const Axes& axes : device.axes.value_or(std::vector<Axes>())) {
            // The axes' readings may count in different powers of ten.
            Eigen::Vector3d units;
            for (int axis = 0; axis < 3; ++axis) {
                units[axis] = std::pow(10.0, device.channels[axes.channels[axis]].decimals);
            }
            const Eigen::Matrix3d map = (1 + settings.scale * (2 * random.uniform() - 1)) *
                                        units.asDiagonal() * turn * units.cwiseInverse().asDiagonal();
            for (std::size_t row = 0; row < rows; ++row) {
                const auto at = [&](int axis) -> std::int32_t& {
                    return readings[row * width + axes.channels[axis]];
                };
                if (at(0) != missing_reading && at(1) != missing_reading && at(2) != missing_reading) {
                    const Eigen::Vector3d turned = map * Eigen::Vector3i(at(0), at(1), at(2)).cast<double>();
                    for (int axis = 0; axis < 3; ++axis) {
                        at(axis) =
                            static_cast<std::int32_t>(std::rint(std::clamp(turned[axis], -largest, largest)));
                    }
                }
            }
        }
        readings = readings.subspan(rows * width);
    }
}

} // namespace tacet
