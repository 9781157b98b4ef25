// Some people of the hapt set, read from its text files with none of Tacet's own code.
#pragma once

#include "firmware/fixtures.h"

#include <array>
#include <fstream>
#include <string>
#include <vector>

namespace tacet::testing {

using SixValues = std::array<double, 6>;

class HaptFiles {
public:
    struct Recording {
        std::string user;            // "user01"
        std::vector<SixValues> rows; // They come at 50 Hz, in g and radians a second.
        std::vector<int> labels;     // They count from 1, and 0 is none.
    };

    // It takes at most the first nine, who have two recordings each.
    explicit HaptFiles(int people) {
        QStringList names;
        for (int number = 1; number <= 2 * people; ++number) {
            names << path("acc", number) << path("gyro", number);
        }
        QProcess unpack;
        unpack.setWorkingDirectory(root_.path());
        unpack.start("cmake",
                     QStringList{"-E", "tar", "xf", real_data("hapt.zip").c_str(), "RawData/labels.txt"} +
                         names);
        unpack.waitForFinished(-1);
        for (int number = 1; number <= 2 * people; ++number) {
            std::ifstream acc(root_.filePath(path("acc", number)).toStdString());
            std::ifstream gyro(root_.filePath(path("gyro", number)).toStdString());
            Recording& recording = recordings.emplace_back(fmt::format("user{:02}", (number + 1) / 2));
            for (SixValues row{}; acc >> row[0] >> row[1] >> row[2] && gyro >> row[3] >> row[4] >> row[5];) {
                recording.rows.push_back(row);
            }
            recording.labels.resize(recording.rows.size());
        }
        const std::string labels = root_.filePath("RawData/labels.txt").toStdString();
        std::ifstream intervals(labels);
        std::string kept;
        for (int number = 0, user = 0, label = 0, first = 0, last = 0;
             intervals >> number >> user >> label >> first >> last && user <= people;) {
            kept += fmt::format("{} {} {} {} {}\n", number, user, label, first, last);
            std::vector<int>& own = recordings.at(number - 1).labels;
            std::fill(own.begin() + first - 1, own.begin() + last, label);
        }
        write_file(labels, QByteArray::fromStdString(kept));
    }

    QString folder() const { return root_.path(); }

    std::vector<Recording> recordings;

private:
    static QString path(const char* sensor, int number) {
        return QString::fromStdString(
            fmt::format("RawData/{}_exp{:02}_user{:02}.txt", sensor, number, (number + 1) / 2));
    }

    QTemporaryDir root_;
};

} // namespace tacet::testing
