// Builds an exported sketch for the Uno, and runs it on uno_simulator.c.
#pragma once

#include "firmware/fixtures.h"

#include <QDir>
#include <QFileInfo>

namespace tacet::testing {

// Those that this machine lacks, for NEED_PACKAGES.
inline std::vector<std::string> sketch_packages() {
    std::vector<std::string> missing = firmware::missing_packages(firmware::find_target("avr"));
    if (QStandardPaths::findExecutable("arduino-builder").isEmpty() ||
        !QFileInfo::exists("/usr/share/arduino/hardware/arduino/avr")) {
        missing.emplace_back("arduino-builder arduino-core-avr");
    }
    return missing;
}

struct UnoOptions {
    double seconds = 600; // simulated
    bool real_time = false;
    QString sensor_rows; // The simulated MPU-6050 plays this file, if there is one.
    double sensor_hz = 0;
};

struct UnoRun {
    QStringList lines; // of the serial port
    double seconds = 0;
    double awake = 0; // These three are shares of the time.
    double accelerometer = 0;
    double gyroscope = 0;
    double sensor_microamperes = 0;
};

class UnoSketch {
public:
    QString problem; // It is empty if the sketch was built.

    UnoSketch(const QString& export_folder, const QString& sketch) {
        QDir(work_.path()).mkpath("libraries");
        QDir(work_.path()).mkpath("build");
        QFile::link(QDir(export_folder).absolutePath(), work_.filePath("libraries/model"));
        const QString source = QFileInfo(__FILE__).dir().filePath("uno_simulator.c");
        for (const QStringList& step :
             {QStringList{"arduino-builder", "-hardware", "/usr/share/arduino/hardware", "-hardware",
                          "/usr/share/arduino-builder", "-tools", "/usr/bin", "-libraries",
                          work_.filePath("libraries"), "-fqbn", "arduino:avr:uno", "-build-path",
                          work_.filePath("build"),
                          "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",
                          QString("%1/examples/%2/%2.ino").arg(export_folder, sketch)},
              QStringList{"avr-objcopy", "-O", "binary", "-j", ".text", "-j", ".data",
                          work_.filePath("build/" + sketch + ".ino.elf"), work_.filePath("image")},
              QStringList{"cc", "-O1", source, "-lsimavr", "-lm", "-o", work_.filePath("uno-simulator")}}) {
            if (const ToolResult result = run_tool(step); !result.succeeded) {
                problem = step.front() + " failed: " + result.output.left(3000);
                return;
            }
        }
    }

    // A process that writes the bytes of the serial port to its standard output, line by line.
    QStringList command(const UnoOptions& options) const {
        QStringList words{work_.filePath("uno-simulator"), work_.filePath("image"),
                          QString::number(options.seconds), options.real_time ? "1" : "0"};
        if (!options.sensor_rows.isEmpty()) {
            words << options.sensor_rows << QString::number(options.sensor_hz, 'g', 12);
        }
        return words;
    }

    // After a crash, it has no lines.
    UnoRun run(const UnoOptions& options) const {
        const QStringList words = command(options);
        QProcess process;
        process.start(words.front(), words.mid(1));
        if (!process.waitForFinished(300'000) || process.exitCode() != 0) {
            return {};
        }
        const QByteArrayList figures = process.readAllStandardError().trimmed().split('\n').last().split(' ');
        const auto figure = [&](int index) { return figures.value(index).toDouble(); };
        return {QString(process.readAllStandardOutput()).split("\r\n", Qt::SkipEmptyParts),
                figure(0),
                figure(1),
                figure(2),
                figure(3),
                figure(4)};
    }

private:
    QTemporaryDir work_;
};

} // namespace tacet::testing
