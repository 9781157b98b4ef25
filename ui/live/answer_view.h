#pragma once

#include <QWidget>

#include <string>
#include <vector>

namespace tacet::ui {

// A live model's present answer in large type, over a bar for each of its likeliest classes.
class AnswerView : public QWidget {
    Q_OBJECT

public:
    struct Answer {
        QString headline;
        int label = -1; // This class gives the headline its colour.
        bool alarm = false;
        std::vector<std::string> classes;
        std::vector<double> probabilities;
    };

    explicit AnswerView(QWidget* parent = nullptr);

    void set_answer(Answer answer);
    const Answer& answer() const { return answer_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Answer answer_;
};

} // namespace tacet::ui
