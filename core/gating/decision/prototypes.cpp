#include "gating/decision/prototypes.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace tacet::gating {
namespace {

// Together these take 2 KB of flash.
constexpr std::size_t most_compared = 32;
constexpr Eigen::Index most_prototypes = 16;

// The place's values as the device compares them. One that is never negative, such as a deviation, is
// compared by ratio, which sets a still sensor far from a gently moving one.
Eigen::ArrayXf compared_values(const Evidence& evidence, std::uint16_t& place) {
    const auto rows = std::ssize(evidence.labels);
    Eigen::ArrayXf values(rows);
    for (Eigen::Index row = 0; row < rows; ++row) {
        values[row] = evidence.at(row)[place];
    }
    if (values.minCoeff() >= 0) {
        place += TACET_DECISION_LOGARITHM;
        for (Eigen::Index row = 0; row < rows; ++row) {
            values[row] = tacet_novelty_value(evidence.at(row).data(), place);
        }
    }
    return values;
}

// The share of the variance that lies between the classes.
float share_between_classes(const Eigen::ArrayXf& centred, std::span<const int> labels) {
    std::map<int, std::pair<float, float>> sums;
    for (Eigen::Index row = 0; row < centred.size(); ++row) {
        sums[labels[row]].first += centred[row];
        ++sums[labels[row]].second;
    }
    float between = 0;
    for (const auto& [label, sum] : sums) {
        between += sum.first * sum.first / sum.second;
    }
    return between / centred.square().sum();
}

// Returns each column's cluster, by Lloyd's algorithm. The widest cluster is split until there are enough.
Eigen::ArrayXi cluster_columns(const Eigen::MatrixXf& points, Eigen::Index count) {
    Eigen::MatrixXf centres = points.rowwise().mean();
    Eigen::ArrayXi nearest = Eigen::ArrayXi::Zero(points.cols());
    while (centres.cols() < count) {
        Eigen::MatrixXf squares = Eigen::MatrixXf::Zero(points.rows(), centres.cols());
        for (Eigen::Index column = 0; column < points.cols(); ++column) {
            squares.col(nearest[column]) += (points.col(column) - centres.col(nearest[column])).cwiseAbs2();
        }
        Eigen::Index widest = 0;
        Eigen::Index axis = 0;
        squares.colwise().sum().maxCoeff(&widest);
        squares.col(widest).maxCoeff(&axis);
        centres.conservativeResize(Eigen::NoChange, centres.cols() + 1);
        centres.rightCols(1) = centres.col(widest);
        centres(axis, widest) += 0.01F;
        for (int round = 0; round < 3; ++round) {
            Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(centres.rows(), centres.cols());
            Eigen::ArrayXf sizes = Eigen::ArrayXf::Zero(centres.cols());
            for (Eigen::Index column = 0; column < points.cols(); ++column) {
                (centres.colwise() - points.col(column)).colwise().squaredNorm().minCoeff(&nearest[column]);
                sums.col(nearest[column]) += points.col(column);
                ++sizes[nearest[column]];
            }
            centres = sums.array().rowwise() / sizes.max(1).transpose();
        }
    }
    return nearest;
}

} // namespace

void Evidence::add(std::span<const std::int16_t> row, int label) {
    width = row.size();
    values.insert(values.end(), row.begin(), row.end());
    labels.push_back(label);
}

std::optional<Novelty> fit_prototypes(const Evidence& evidence, std::span<const int> usable) {
    const auto rows = std::ssize(evidence.labels);
    std::vector<std::pair<float, int>> ranked;
    for (const int index : usable) {
        if (auto place = static_cast<std::uint16_t>(index);
            rows > 0 && index < int{TACET_DECISION_LOGARITHM}) {
            if (const Eigen::ArrayXf values = compared_values(evidence, place);
                values.maxCoeff() > values.minCoeff()) {
                ranked.emplace_back(share_between_classes(values - values.mean(), evidence.labels), index);
            }
        }
    }
    if (ranked.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(std::min(ranked.size(), most_compared));

    Novelty novelty;
    Eigen::ArrayXXf points(std::ssize(ranked), rows);
    for (Eigen::Index axis = 0; axis < points.rows(); ++axis) {
        points.row(axis) = compared_values(evidence, novelty.places.emplace_back(ranked[axis].second));
    }
    const Eigen::ArrayXf spread =
        (points.colwise() - points.rowwise().mean()).square().rowwise().mean().sqrt();
    const Eigen::Index count = std::clamp<Eigen::Index>(rows / 30, 1, most_prototypes);
    const Eigen::ArrayXi nearest = cluster_columns(points.colwise() / spread, count);
    for (int cluster = 0; cluster < count; ++cluster) {
        const Eigen::ArrayXf member = (nearest == cluster).cast<float>();
        const float size = member.sum();
        if (size == 0) {
            continue;
        }
        const Eigen::ArrayXf mean = (points.rowwise() * member.transpose()).rowwise().sum() / size;
        const Eigen::ArrayXf variance =
            ((points.colwise() - mean).square().rowwise() * member.transpose()).rowwise().sum() / size;
        // A few people understate how much the next will differ, so no deviation is under a fifth of the
        // whole.
        const Eigen::ArrayXf deviation = (variance + (spread / 5).square()).sqrt();
        for (Eigen::Index axis = 0; axis < points.rows(); ++axis) {
            novelty.centres.push_back(static_cast<std::int16_t>(std::lround(mean[axis])));
            novelty.weights.push_back(static_cast<std::uint16_t>(
                std::lround(std::clamp(4096 * TACET_DECISION_DEVIATION / deviation[axis], 1.0F, 65'535.0F))));
        }
    }
    return novelty;
}

std::vector<std::uint32_t> distances_from(const Novelty& novelty, const Evidence& evidence) {
    const tacet_novelty tables = novelty.descriptor();
    std::vector<std::uint32_t> distances(evidence.labels.size(), UINT32_MAX);
    for (std::size_t row = 0; row < distances.size(); ++row) {
        for (std::uint16_t prototype = 0; prototype < tables.prototypes; ++prototype) {
            distances[row] = std::min(distances[row], tacet_novelty_distance(&tables, evidence.at(row).data(),
                                                                             prototype, distances[row]));
        }
    }
    return distances;
}

} // namespace tacet::gating
