#include "stream/byte_source.h"

#include "support/error.h"

#include <QFile>
#include <QFileInfo>
#include <QSerialPort>
#include <QSerialPortInfo>
#include <QThread>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace tacet::stream {
namespace {

constexpr std::size_t most_buffered = 1 << 20; // With this many bytes untaken, the writer has to wait.

// Gives whatever has arrived, where QFile::read() would wait for a full block. On failure, errno says why.
std::optional<std::string> read_arrived(int handle) {
    std::array<char, 16'384> piece{};
    for (;;) {
        if (const auto count = ::read(handle, piece.data(), piece.size()); count >= 0) {
            return std::string(piece.data(), static_cast<std::size_t>(count));
        }
        if (errno != EINTR) {
            return std::nullopt;
        }
    }
}

// Carries bytes from the thread that reads them.
class Inflow {
public:
    void add(std::string_view piece) {
        std::unique_lock lock(mutex_);
        arrival_.bytes += piece;
        arrival_.seconds = steady_seconds();
        drained_.wait(lock, [&] { return arrival_.bytes.size() < most_buffered; });
    }

    void end(const std::string& cause) {
        const std::lock_guard lock(mutex_);
        cause_ = cause;
    }

    std::optional<Arrival> take() {
        const std::lock_guard lock(mutex_);
        drained_.notify_one();
        return arrival_.bytes.empty() && cause_ ? std::nullopt : std::optional(std::exchange(arrival_, {}));
    }

    std::string error() {
        const std::lock_guard lock(mutex_);
        return cause_.value_or("");
    }

private:
    std::mutex mutex_;
    std::condition_variable drained_;
    Arrival arrival_;
    std::optional<std::string> cause_; // It is set at the end.
};

class PipeSource : public ByteSource {
public:
    // No portable call interrupts a blocked read, so the thread may outlive this object.
    explicit PipeSource(const std::string& path) {
        std::thread([inflow = inflow_, path] {
            QFile file(QString::fromStdString(path));
            const bool opened =
                path == "-" ? file.open(0, QIODevice::ReadOnly) : file.open(QIODevice::ReadOnly);
            std::optional<std::string> piece;
            while (opened && (piece = read_arrived(file.handle())) && !piece->empty()) {
                inflow->add(*piece);
            }
            inflow->end(piece ? "" : std::generic_category().message(errno));
        }).detach();
    }

    std::optional<Arrival> take() override { return inflow_->take(); }
    std::string error() const override { return inflow_->error(); }

private:
    std::shared_ptr<Inflow> inflow_ = std::make_shared<Inflow>();
};

// Qt opens the port raw, with eight data bits and no echo. A thread reads it, since the system keeps only a
// few kilobytes while the caller is busy.
class SerialSource : public ByteSource {
public:
    SerialSource(const std::string& path, int baud) {
        std::future<std::string> failure = opened_.get_future();
        const QFileInfo file(QString::fromStdString(path));
        reader_.reset(
            QThread::create([this, baud, name = file.exists() ? file.canonicalFilePath() : file.filePath()] {
                pump(name, baud);
            }));
        reader_->start();
        if (const std::string cause = failure.get(); !cause.empty()) {
            reader_->wait();
            throw InputError("Cannot open the serial port {}: {}.", path, cause);
        }
    }

    // Closing the port releases its lock and restores its settings.
    ~SerialSource() override {
        reader_->requestInterruption();
        while (!reader_->wait(2)) {
            inflow_.take();
        }
    }

    std::optional<Arrival> take() override { return inflow_.take(); }
    std::string error() const override { return inflow_.error(); }

private:
    void pump(const QString& name, int baud) {
        constexpr int milliseconds_to_notice_closing = 20;
        QSerialPort port(name);
        port.setBaudRate(baud);
        if (!port.open(QIODevice::ReadOnly)) {
            const bool barred = port.error() == QSerialPort::PermissionError;
            opened_.set_value(port.errorString().toStdString() +
                              (barred ? ". Close any serial monitor that has it open; on Linux, your user "
                                        "must also be in the port's group, usually dialout"
                                      : ""));
            return;
        }
        // A Leonardo or a Pico sends nothing until DTR is set. A port without that line refuses, harmlessly.
        port.setDataTerminalReady(true);
        port.clearError();
        opened_.set_value("");
        while (!QThread::currentThread()->isInterruptionRequested()) {
            if (port.waitForReadyRead(milliseconds_to_notice_closing)) {
                inflow_.add(port.readAll().toStdString());
            } else if (port.error() != QSerialPort::TimeoutError) {
                break;
            }
        }
        inflow_.end(port.errorString().toStdString());
    }

    mutable Inflow inflow_;
    std::promise<std::string> opened_; // Its value is the cause of a failure, or empty.
    std::unique_ptr<QThread> reader_;
};

} // namespace

double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::vector<PortInfo> serial_ports() {
    QList<QSerialPortInfo> found = QSerialPortInfo::availablePorts();
    std::ranges::stable_sort(found, std::greater(), &QSerialPortInfo::hasVendorIdentifier);
    std::vector<PortInfo> ports;
    for (const QSerialPortInfo& port : std::as_const(found)) {
        ports.push_back({port.systemLocation().toStdString(), port.description().toStdString()});
    }
    return ports;
}

bool is_serial_port(const std::string& path) {
    std::error_code absent;
    return (path != "/dev/stdin" && std::filesystem::is_character_file(path, absent)) ||
           (!QFile::exists(QString::fromStdString(path)) &&
            (path.starts_with("/dev/") || path.starts_with("COM") || path.starts_with(R"(\\.\COM)")));
}

bool is_pipe(const std::string& path) {
    const QFileInfo file(QString::fromStdString(path));
    return path == "-" || (file.exists() && !file.isFile() && !file.isDir() && !is_serial_port(path));
}

std::unique_ptr<ByteSource> open_bytes(const std::string& path, int baud) {
    if (is_pipe(path)) {
        return std::make_unique<PipeSource>(path);
    }
    return std::make_unique<SerialSource>(path, baud);
}

std::string read_standard_input() {
    std::optional<std::string> bytes = read_arrived(0);
    if (!bytes) {
        throw InputError("Cannot read standard input: {}.", std::generic_category().message(errno));
    }
    return std::move(*bytes);
}

} // namespace tacet::stream
