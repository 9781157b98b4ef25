#include "firmware/verify/cross_build.h"

#include "support/files.h"

#include <QDir>
#include <QHash>

namespace tacet::firmware {
namespace {

std::string first_lines(const QByteArray& text) {
    return text.trimmed().split('\n').mid(0, 12).join('\n').left(2000).toStdString();
}

// Reads the lines of boards/probe.c and boards/avr_emulator.c.
SelftestRun parse_output(const QByteArray& output) {
    SelftestRun run;
    std::int64_t cycles = 0;
    for (const QByteArray& line : output.split('\n')) {
        const QByteArrayList words = line.trimmed().split(' ');
        const auto number = [&](int index) { return words.value(index).toLongLong(nullptr, 16); };
        if (words[0] == "C") {
            cycles = number(1);
        } else if (words[0] == "S") {
            run.calls.push_back({static_cast<std::size_t>(number(1)), number(2), cycles});
        } else if (words[0] == "R" && words.size() == 4) {
            run.vectors = number(1);
            run.mismatches = number(2);
            run.failed_checks = static_cast<std::uint32_t>(number(3));
            return run;
        }
    }
    throw JobError("The self-test ended without a result.");
}

// QEMU lists the instructions of a block when it first translates it, and then logs each execution as
//     Trace 0: 0xHOST_ADDRESS [state] function
// That is exact, and several times faster than single steps.
class InstructionCounter {
public:
    explicit InstructionCounter(std::vector<MeasuredCall>& calls) : calls_(calls) {}

    // Returns false once every call is counted.
    bool take(QByteArrayView line) {
        if (line.startsWith("0x")) {
            ++listed_;
        } else if (line.startsWith("Trace ")) {
            const QByteArray block = line.first(std::max<qsizetype>(line.indexOf('['), 0)).toByteArray();
            if (listed_ > 0) {
                sizes_[block] = std::exchange(listed_, 0);
            }
            execute(line, sizes_.value(block));
        }
        return !finished();
    }

    bool finished() const { return counted_ == calls_.size(); }

private:
    void execute(QByteArrayView line, int instructions) {
        if (line.endsWith(" tacet_probe_start")) {
            measuring_ = true;
            sum_ = 0;
        } else if (measuring_ && line.endsWith(" tacet_probe_stop")) {
            measuring_ = false;
            calls_[counted_++].cost = sum_;
        } else {
            sum_ += instructions;
        }
    }

    std::vector<MeasuredCall>& calls_;
    QHash<QByteArray, int> sizes_;
    int listed_ = 0;
    bool measuring_ = false;
    std::int64_t sum_ = 0;
    std::size_t counted_ = 0;
};

} // namespace

CrossBuild::CrossBuild(const std::string& export_folder, const Target& target, std::function<void()> poll)
    : export_folder_(QDir(QString::fromStdString(export_folder)).absolutePath()), target_(target) {
    if (!work_.isValid()) {
        throw JobError("Cannot make a temporary folder: {}.", work_.errorString().toStdString());
    }
    options_.folder = QDir(work_.path()).absolutePath();
    options_.poll = std::move(poll);
    const QDir boards(":/firmware/boards");
    for (const QString& name : boards.entryList(QDir::Files)) {
        write_file(work_.filePath(name).toStdString(), read_file(boards.filePath(name).toStdString()));
    }
    if (target_.emulation == Emulation::simavr) {
        execute({"cc", "avr_emulator.c", "-lsimavr", "-o", "avr-emulator"});
    }
}

ProcessResult CrossBuild::execute(const QStringList& command) const {
    ProcessResult result = run_process(command, options_);
    if (!result.succeeded) {
        throw JobError("{} {}", QFileInfo(command.front()).fileName().toStdString(),
                       result.err.isEmpty() ? "crashed." : "failed:\n" + first_lines(result.err));
    }
    return result;
}

QByteArray CrossBuild::compile(const Program& program, const QStringList& flags) const {
    const auto exported = [&](const std::string& path) {
        return export_folder_ + "/" + QString::fromStdString(path);
    };
    const QStringList strict{"-std=c99", "-Os", "-Wall", "-Wextra", "-Wconversion", "-pedantic"};
    const QStringList sources{"-DTACET_PROBE", "-I" + exported(source_folder),
                              "-I" + exported(selftest_folder), exported(selftest_path(program))};
    return execute(QStringList{target_.compiler()} + target_.cpu_flags + strict + sources + flags).err;
}

ImageSize CrossBuild::measure(const Program& program) const {
    const QString image = QString::fromStdString(program.name) + ".model";
    // A host program would mostly be its C library, so there the object file is measured.
    const QStringList linking = target_.emulation == Emulation::native
                                    ? QStringList{"-c"}
                                    : QStringList{"probe.c"} + target_.link_flags;
    compile(program, QStringList{"-DTACET_MODEL_ONLY", "-o", image} + linking);
    const QByteArray table = execute({target_.tool_prefix + "size", image}).out;
    const QByteArrayList columns = table.split('\n').value(1).simplified().split(' ');
    const std::int64_t text = columns.value(0).toLongLong();
    const std::int64_t data = columns.value(1).toLongLong();
    if (text == 0) {
        throw JobError("Cannot read the size of {} from:\n{}", program.name, first_lines(table));
    }
    return {text + data, data + columns.value(2).toLongLong()};
}

QStringList CrossBuild::emulator_command(const QString& image) const {
    if (target_.emulation == Emulation::simavr) {
        execute({target_.tool_prefix + "objcopy", "-O", "binary", "-j", ".text", "-j", ".data", image});
        return {options_.folder + "/" + target_.emulator.front(), target_.emulator.back(), image};
    }
    return target_.emulator + QStringList{options_.folder + "/" + image};
}

void CrossBuild::count_instructions(const QStringList& command, std::vector<MeasuredCall>& calls) const {
    InstructionCounter counter(calls);
    ProcessOptions options = options_;
    options.time_limit = std::chrono::minutes(10);
    options.on_error_line = [&](QByteArrayView line) { return counter.take(line); };
    run_process(QStringList{command.front(), "-d", "in_asm,exec,nochain"} + command.mid(1), options);
    if (!counter.finished()) {
        throw JobError("The trace of {} does not show the measured calls.", command.front().toStdString());
    }
}

void CrossBuild::run_source(const std::string& source, const QStringList& arguments) const {
    write_file(path("program.c").toStdString(), QByteArray::fromStdString(source));
    execute({target_.compiler(), "-std=c99", "-O1", "-I" + export_folder_ + "/" + source_folder, "program.c",
             "-o", "program"});
    execute(QStringList{path("program")} + arguments);
}

SelftestRun CrossBuild::run(const Program& program, int first, int count) const {
    const QString name = QString::fromStdString(program.name);
    const QString image = name + ".selftest";
    const QStringList flags{"-DTACET_SELFTEST=" + name + "_selftest",
                            "-DTACET_FIRST_VECTOR=" + QString::number(first),
                            "-DTACET_VECTOR_COUNT=" + QString::number(count),
                            "-o",
                            image,
                            "probe.c"};
    const QByteArray warnings = compile(program, flags + target_.link_flags);
    const QStringList command = emulator_command(image);
    SelftestRun result = parse_output(execute(command).out);
    result.compiler_warnings = first_lines(warnings);
    if (target_.emulation == Emulation::qemu && first == 0 && !result.calls.empty()) {
        count_instructions(command, result.calls);
    }
    return result;
}

} // namespace tacet::firmware
