#include "fleet/learner.h"

#include "fleet/topics.h"
#include "support/files.h"
#include "support/text.h"

#include <QFile>
#include <QRandomGenerator>

#include <algorithm>
#include <set>

namespace tacet::fleet {
namespace {

using namespace std::chrono_literals;
using federated::Start;

constexpr auto greeting_interval = 5s;
constexpr auto report_interval = 250ms; // This holds for a learner at its own pace.
constexpr auto patience = 30s;          // A silent coordinator is awaited this long.
constexpr auto time_slice = 10ms;       // Learning runs this long between two looks at the network.
constexpr std::size_t most_warnings = 20;

class LearnerProcess {
public:
    // With no feed it replays `share`.
    LearnerProcess(const federated::FederatedRun& run, int id, Samples share, Feed feed,
                   const LearnerState& state, const BrokerSettings& broker, const Note& note)
        : run_(run), id_(id), width_(run.model.input.feature_count()), note_(note), codec_(run),
          topics_(broker.fleet), state_file_(state.file), feed_(std::move(feed)), samples_(std::move(share)),
          summary_{.id = id, .lock_step = !feed_}, connection_(broker, client(broker.fleet), note) {
        start(summary_.lock_step ? Start::blank : Start::trained);
        restore(state.fresh);
    }

    LearnerSummary run(const Progress& progress) {
        try {
            for (bool busy = false; !summary_.finished;) {
                progress.report(summary_.lock_step ? static_cast<double>(played_) / run_.planned_rounds : 0,
                                stage());
                const Connection::News news = connection_.poll(busy ? 0ms : 20ms);
                if (news.connected) {
                    greet();
                }
                receive(news.deliveries);
                if (!greeted_ && Clock::now() >= next_greeting_) {
                    greet();
                }
                busy = !summary_.finished && (summary_.lock_step ? keep_step() : keep_own_pace());
            }
        } catch (const Cancelled&) {
            summary_.finished = false;
        }
        report(Report::Kind::leave);
        connection_.close();
        save();
        summary_.model_tag = machine_->link().reference;
        return summary_;
    }

private:
    Connection::Client client(const std::string& fleet) const {
        Connection::Client made{
            .id = fmt::format("tacet-{}-{}", fleet, id_), // as in the exported mqtt_learner.c
            .subscriptions = {topics_.down(id_), topics_.down(Topics::all), topics_.pace(id_),
                              topics_.call()},
            .longest_payload = std::max(federated::DeviceTables(run_.model).message_bytes, codec_.longest()),
            .will_topic = topics_.report(id_),
            .will = codec_.write(
                Report{.kind = Report::Kind::leave, .lock_step = summary_.lock_step, .process = process_})};
        if (summary_.lock_step) {
            made.subscriptions.push_back(topics_.pace(Topics::all));
        }
        return made;
    }

    void start(Start from) {
        machine_ =
            federated::Learner::create(std::make_shared<federated::SharedModel>(run_.model, from), id_);
        summary_ = {.id = id_, .lock_step = summary_.lock_step, .dropped = summary_.dropped};
        next_ = 0;
        played_ = labelled_ = 0;
        work_ = {};
    }

    void restore(bool fresh) {
        if (state_file_.empty()) {
            return;
        }
        if (run_.model.floating) {
            throw InputError("A floating-point learner cannot keep a --state.");
        }
        if (!fresh && QFile::exists(QString::fromStdString(state_file_))) {
            const QByteArray bytes = read_file(state_file_);
            if (!machine_->restore(Message(bytes.begin(), bytes.end()))) {
                throw InputError("{} is damaged, or is not the state of learner {} of this model. Restore "
                                 "it, or start over with --fresh.",
                                 state_file_, id_);
            }
            note_(fmt::format("Carrying on from {}.", state_file_));
        }
        save();
    }

    void save() {
        if (!state_file_.empty()) {
            write_file(state_file_, QByteArrayView(machine_->save()).toByteArray());
        }
    }

    std::string stage() const {
        return !connection_.connected() ? "Waiting for the broker"
               : !greeted_              ? "Waiting for the coordinator"
                                        : fmt::format("Round {}", summary_.rounds);
    }

    void send(const Message& message) {
        if (!message.empty() && connection_.connected()) {
            connection_.publish(topics_.up(id_), message);
            summary_.bytes_sent += std::ssize(message);
        }
    }

    void report(Report::Kind kind) {
        const tacet_work fitting = machine_->take_work();
        work_.sweeps += fitting.sweeps;
        work_.updates += fitting.moves;
        if (!connection_.connected()) {
            return;
        }
        Report report{kind,    summary_.lock_step,      process_, ++serial_, run_id_,
                      played_, std::exchange(work_, {})};
        if (id_ == 0 && played_ == run_.planned_rounds && machine_->link().averaged == 0 &&
            kind != Report::Kind::leave) {
            report.parameters.assign(machine_->parameters().begin(), machine_->parameters().end());
        }
        connection_.publish(topics_.report(id_), codec_.write(report));
        next_report_ = Clock::now() + report_interval;
    }

    // In lock step the hello follows the coordinator's answer, which tells which run this is.
    void greet() {
        greeted_ = false;
        next_greeting_ = Clock::now() + greeting_interval;
        if (summary_.lock_step) {
            joining_ = true;
            report(Report::Kind::join);
        } else {
            send(machine_->hello());
        }
    }

    // What comes before a call is from a coordinator that has since started again, and is not answered.
    void receive(const std::vector<Delivery>& deliveries) {
        const std::string call = topics_.call();
        auto calls = std::ranges::count(deliveries, call, &Delivery::topic);
        for (const Delivery& delivery : deliveries) {
            if (delivery.topic == call) {
                if (--calls == 0) {
                    greet();
                }
            } else if (calls > 0 && delivery.topic != topics_.pace(Topics::all)) {
                summary_.dropped.add(TACET_STALE);
            } else if (topics_.is_down(delivery.topic)) {
                summary_.dropped.add(delivery.retained ? TACET_STALE : receive_message(delivery.payload));
            } else {
                summary_.dropped.add(receive_pace(delivery));
            }
        }
    }

    Verdict receive_message(const Message& message) {
        if (joining_) {
            return TACET_STALE; // The hello to come will bring something newer.
        }
        Message reply;
        const Verdict verdict = machine_->receive(message, reply);
        send(reply);
        if (verdict == TACET_ACCEPTED) {
            summary_.bytes_received += std::ssize(message);
            give_up_at_.reset();
            alone_ = false;
            if (reply.empty()) {
                save();
            }
            if (machine_->link().waiting == 0 && !std::exchange(greeted_, true)) {
                note_(std::exchange(joined_, true) ? "Joined the fleet again." : "Joined the fleet.");
            }
        }
        return verdict;
    }

    Verdict receive_pace(const Delivery& delivery) {
        if (delivery.payload.empty()) { // A new coordinator clears what the last one left.
            return TACET_ACCEPTED;
        }
        Pace pace;
        const Verdict verdict = codec_.read(delivery.payload, pace);
        const bool answer = delivery.topic == topics_.pace(id_) && !delivery.retained;
        if (verdict == TACET_WRONG_MODEL && answer && !joined_) {
            throw InputError(
                "The coordinator of this fleet runs another experiment. Give both the same file, or "
                "keep the two apart with --fleet.");
        }
        if (verdict != TACET_ACCEPTED || !summary_.lock_step || pace.run == 0) {
            return delivery.retained ? TACET_ACCEPTED : verdict;
        }
        if (answer && std::exchange(joining_, false)) {
            follow(pace);
        }
        if (pace.run == run_id_) {
            open_rounds_ = std::max(open_rounds_, pace.round);
            summary_.finished = summary_.finished || pace.stage == Pace::Stage::finished;
        } else if (pace.stage == Pace::Stage::finished && std::ranges::count(pace.missing, id_) > 0) {
            // This process is too late for that run, or early for the next.
            note_("The last run ended without this learner. Waiting a little for a new one.");
            give_up_at_ = Clock::now() + patience;
        }
        return TACET_ACCEPTED;
    }

    void follow(const Pace& pace) {
        give_up_at_.reset();
        open_rounds_ = pace.round;
        if (pace.stage == Pace::Stage::free) {
            note_("The fleet is not in lock step, so this learner replays its share at its own pace.");
            summary_.lock_step = false;
            feed_ = [] { return std::nullopt; };
            start(Start::trained);
        } else if (pace.run != run_id_ && run_id_ != 0) {
            note_("The coordinator has begun a new run; starting over.");
            start(Start::blank);
        }
        run_id_ = pace.run;
        if (pace.stage != Pace::Stage::finished) {
            send(machine_->hello());
        }
    }

    // Returns whether that completes a batch.
    bool learn_next() {
        // Readings in the wrong units, or a dead sensor's, would spoil the whole fleet's model.
        const bool suspect = next_ < samples_.suspect.size() && samples_.suspect[next_];
        summary_.suspect_samples += suspect ? 1 : 0;
        const int label = suspect ? -1 : samples_.labels[next_];
        const int prediction =
            machine_->step(std::span(samples_.features).subspan(next_++ * width_, width_), label);
        if (label < 0) {
            return false;
        }
        const int correct = prediction == label ? 1 : 0;
        work_.truth = label;
        work_.prediction = prediction;
        work_.correct += correct;
        summary_.correct += correct;
        ++work_.samples;
        ++summary_.samples;
        labelled_ = (labelled_ + 1) % run_.model.rules.batch;
        summary_.rounds += labelled_ == 0 ? 1 : 0;
        return labelled_ == 0;
    }

    void end_round() {
        send(machine_->end_round());
        ++work_.rounds;
        work_.divergence = std::max(work_.divergence, static_cast<float>(machine_->divergence()));
    }

    // These two return whether there is more to do at once.

    // The samples of missed rounds are counted, but neither fitted nor reported on their own.
    bool keep_step() {
        summary_.finished = give_up_at_ && Clock::now() >= *give_up_at_;
        if (!greeted_ || played_ >= open_rounds_) {
            return false;
        }
        for (const auto until = Clock::now() + time_slice; played_ < open_rounds_; ++played_) {
            if (Clock::now() >= until) {
                return true;
            }
            work_.samples = work_.correct = 0;
            for (int sample = 0; sample < run_.model.rules.batch; ++sample) {
                learn_next();
            }
        }
        end_round();
        report(Report::Kind::work);
        return false;
    }

    // A file can be read much faster than a message travels, so the data waits while an answer is due.
    bool must_wait() {
        if (!joined_) {
            return true;
        }
        if (alone_ || machine_->link().waiting == 0) {
            return false;
        }
        give_up_at_ = give_up_at_.value_or(Clock::now() + patience);
        if (Clock::now() >= *give_up_at_) {
            note_("The coordinator does not answer. Learning alone until it does.");
            alone_ = true;
        }
        return !alone_;
    }

    bool keep_own_pace() {
        if (work_.samples > 0 && Clock::now() >= next_report_) {
            report(Report::Kind::work);
        }
        for (const auto until = Clock::now() + time_slice; !must_wait();) {
            if (next_ == samples_.labels.size() && !refill()) {
                return false;
            }
            if (learn_next()) {
                end_round();
            }
            if (Clock::now() >= until) {
                return true;
            }
        }
        return false;
    }

    bool refill() {
        std::optional<Samples> more = feed_();
        if (!more) {
            summary_.finished = true;
            if (summary_.suspect_samples > 0) {
                note_(fmt::format("warning: {} had suspect readings, and nothing was learnt from them.",
                                  counted(summary_.suspect_samples, "sample")));
            } else if (summary_.samples == 0) {
                note_("warning: No sample had one of the model's classes, so nothing was learnt.");
            }
            return false;
        }
        samples_ = std::move(*more);
        next_ = 0;
        std::ranges::copy(samples_.suspect_channels, std::back_inserter(summary_.suspect_channels));
        for (const std::string& warning : samples_.warnings) {
            if ((warned_.size() < most_warnings || !samples_.suspect_channels.empty()) &&
                warned_.insert(warning).second) {
                note_("warning: " + warning);
            }
        }
        return !samples_.labels.empty();
    }

    const federated::FederatedRun& run_;
    const int id_;
    const std::size_t width_;
    const Note& note_;
    const Codec codec_;
    const Topics topics_;
    const std::uint32_t process_ = QRandomGenerator::system()->generate() | 1U;
    const std::string state_file_; // It is empty if nothing is to be kept.
    Feed feed_;
    Samples samples_;
    LearnerSummary summary_;
    Connection connection_;

    std::unique_ptr<federated::Learner> machine_;
    std::size_t next_ = 0; // This is an index into samples_.
    int labelled_ = 0;     // This round has had this many samples.
    Work work_;
    std::int64_t serial_ = 0;
    std::set<std::string> warned_;

    bool joining_ = false; // The coordinator has yet to answer a join.
    bool greeted_ = false; // It has had the model since it last lost touch.
    bool joined_ = false;  // It has had the model at some time.
    bool alone_ = false;
    Clock::time_point next_greeting_;
    Clock::time_point next_report_;
    std::optional<Clock::time_point> give_up_at_;

    std::uint32_t run_id_ = 0;
    int open_rounds_ = 0;
    int played_ = 0;
};

} // namespace

void check_learner_id(const federated::FederatedRun& run, int id) {
    if (id < 0 || id >= run.model.rules.learners) {
        throw InputError("There is no learner {}: this experiment has learners 0 to {}.", id,
                         run.model.rules.learners - 1);
    }
}

LearnerSummary replay_learner(const federated::FederatedRun& run, int id, Samples share,
                              const BrokerSettings& broker, const Progress& progress, const Note& note) {
    check_learner_id(run, id);
    return LearnerProcess(run, id, std::move(share), {}, {}, broker, note).run(progress);
}

LearnerSummary run_learner(const federated::FederatedRun& run, int id, Feed feed, const LearnerState& state,
                           const BrokerSettings& broker, const Progress& progress, const Note& note) {
    check_learner_id(run, id);
    return LearnerProcess(run, id, {}, std::move(feed), state, broker, note).run(progress);
}

} // namespace tacet::fleet
