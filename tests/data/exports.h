// Small files in the forms that other tools export.
#pragma once

#include "data/archives.h"

#include <QByteArray>

namespace tacet::testing {

// A workbook with the given rows of XML in each worksheet. Its shared strings are "time", "x", "label", "sit"
// and "walk", and its style 1 is a date.
inline QByteArray workbook(const Files& sheets) {
    Files parts{{"xl/sharedStrings.xml",
                 "<sst><si><t>time</t></si><si><t>x</t></si><si><r><t>la</t></r><r><t>bel</t></r></si>"
                 "<si><t>sit</t><rPh><t>hint</t></rPh></si><si><t>walk</t></si></sst>"},
                {"xl/styles.xml",
                 "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='yyyy-mm-dd hh:mm:ss.0'/>"
                 "<numFmt numFmtId='165' formatCode='0.0&quot; ms&quot;'/></numFmts>"
                 "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs>"
                 "<cellXfs><xf numFmtId='165'/><xf numFmtId='164'/></cellXfs></styleSheet>"}};
    QByteArray list = "<workbook xmlns:r='urn:r'><sheets>";
    QByteArray targets = "<Relationships>";
    for (const auto& [name, rows] : sheets) {
        list += "<sheet name='" + name + "' r:id='" + name + "'/>";
        targets += "<Relationship Id='" + name + "' Target='worksheets/" + name + ".xml'/>";
        parts.emplace_back("xl/worksheets/" + name + ".xml",
                           "<worksheet><sheetData>" + rows + "</sheetData></worksheet>");
    }
    parts.emplace_back("xl/workbook.xml", list + "</sheets></workbook>");
    parts.emplace_back("xl/_rels/workbook.xml.rels", targets + "</Relationships>");
    return pack(parts);
}

// A title, an empty row, a header, and then rows half a second apart whose first half sit and second half
// walk.
inline QByteArray worksheet_rows(int rows) {
    QByteArray xml =
        "<row r='1'><c r='A1' t='inlineStr'><is><t>A \"trial\"</t></is></c></row>"
        "<row r='3'><c r='A3' t='s'><v>0</v></c><c t='s'><v>1</v></c><c r='C3' t='s'><v>2</v></c></row>";
    for (int row = 0; row < rows; ++row) {
        xml += "<row><c s='1'><v>" + QByteArray::number(45366.5 + row * 0.5 / 86400, 'f', 11) +
               "</v></c><c><f>1+1</f><v>" + QByteArray::number(row * row % 7 + 0.5) + "</v></c><c t='s'><v>" +
               (2 * row < rows ? "3" : "4") + "</v></c></row>";
    }
    return xml;
}

inline QByteArray edge_impulse_sample(int rows, int seed) {
    QByteArray json =
        "{\n 'protected': {'ver': 'v1'},\n 'signature': '00',\n 'payload': {'interval_ms': 16, 'sensors': "
        "[{'name': 'accX', 'units': 'm/s2'}, {'name': 'light', 'units': 'N/A'}], 'values': [";
    for (int row = 0; row < rows; ++row) {
        json += (row == 0 ? "[" : ",\n[") + QByteArray::number((row * row + seed) % 17) + ".5, " +
                QByteArray::number(row * seed % 13) + "]";
    }
    return QByteArray(json + "]}}\n").replace('\'', '"');
}

// Each of these labels the seconds from 1 to 2 as "sit", and those from 2 to 3.5 as "walk".
inline Files annotation_files() {
    return {
        {"take.txt", "1.000000\t2.000000\tsit\n\\\t20.0\t80.0\n2.000000\t3.500000\twalk\n"},
        {"take.txt", "1,000000\t2,000000\tsit\r\n2,000000\t3,500000\twalk\r\n"},
        {"take.txt", "moves\t\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t00:00:01.000\t1.0\tsit\n"
                     "moves\t\t00:00:02.000\t2.0\t00:00:03.500\t3.5\t00:00:01.500\t1.5\twalk\n"},
        {"take.txt", "moves\t1.0\t2.0\tsit\nmoves\t2.0\t3.5\twalk\n"},
        {"take.txt",
         "moves\tanna\t00:00:01.000\t00:00:02.000\tsit\nmoves\tanna\t00:00:02.000\t00:00:03.500\twalk\n"},
        {"take.txt", "sit\tanna\t1000\t2000\t1000\t\nwalk\tanna\t2000\t3500\t1500\t\n"},
        {"take.txt", "\"#file:///take.mp4 -- offset: 0\"\n\nBegin Time - ss.msec\tEnd Time - "
                     "ss.msec\tDuration - ss.msec\tmoves\n"
                     "1.0\t2.0\t1.0\tsit\n2.0\t3.5\t1.5\twalk\n"},
        {"take.eaf",
         "<?xml version='1.0'?>\n<ANNOTATION_DOCUMENT><TIME_ORDER><TIME_SLOT TIME_SLOT_ID='a' "
         "TIME_VALUE='1000'/>"
         "<TIME_SLOT TIME_SLOT_ID='b' TIME_VALUE='2000'/><TIME_SLOT TIME_SLOT_ID='c' "
         "TIME_VALUE='3500'/></TIME_ORDER>"
         "<TIER TIER_ID='moves'><ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1='a' TIME_SLOT_REF2='b'>"
         "<ANNOTATION_VALUE>sit</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION><ANNOTATION>"
         "<ALIGNABLE_ANNOTATION TIME_SLOT_REF1='b' "
         "TIME_SLOT_REF2='c'><ANNOTATION_VALUE>walk</ANNOTATION_VALUE>"
         "</ALIGNABLE_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>\n"},
        {"take.tsv", "Observation id\tfirst\n\nTime\tMedia file "
                     "path\tSubject\tBehavior\tStatus\n1.000\tv.mp4\t\tsit\tSTART\n"
                     "1.5\tv.mp4\t\tblink\tPOINT\n2.000\tv.mp4\t\twalk\tSTART\n2.000\tv.mp4\t\tsit\tSTOP\n3."
                     "500\tv.mp4\t\twalk\tSTOP\n"},
        {"observed.csv",
         "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Duration (s)\n"
         "take,No focal subject,sit,STATE,1.0,2.0,1.0\ntake,No focal subject,walk,STATE,2.0,3.5,1.5\n"
         "other,No focal subject,run,STATE,0.0,9.0,9.0\n"},
    };
}

inline const char* const label_studio_file =
    "url,id,label\n/data/upload/3/0a1b2c3d-take.csv,1,\"[{\"\"start\"\": 1.5, \"\"end\"\": 2.45, "
    "\"\"timeserieslabels\"\": [\"\"sit\"\"]}, "
    "{\"\"start\"\": 2.5, \"\"end\"\": 3.95, \"\"timeserieslabels\"\": [\"\"walk\"\"]}]\"\n";

// Each of these holds the readings 1.5, 3 and 2 of one channel, half a second apart where it has a clock.
inline Files logger_files() {
    return {
        {"campbell",
         "\"TOA5\",\"Shed\",\"CR300\"\n\"TIMESTAMP\",\"RECORD\",\"tilt\"\n\"TS\",\"RN\",\"g\"\n\"\",\"\","
         "\"Smp\"\n"
         "\"2024-03-15 12:00:00\",7,1.5\n\"2024-03-15 12:00:00.5\",8,3\n\"2024-03-15 12:00:01\",9,2\n"},
        {"labview", "LabVIEW "
                    "Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\nChannels\t1\t\nY_Unit_"
                    "Label\tg\t\nDelta_X\t0,5\t\n"
                    "***End_of_Header***\t\t\nX_Value\ttilt\tComment\n\t1,5\n\t3\tbump\n\nChannels\t1\t\nX_"
                    "Value\ttilt\tComment\n\t2\n"},
        {"esphome",
         "[12:00:00.000][I][app:100]: ESPHome version 2024.3\n"
         "[12:00:00.000][D][sensor:094]: 'tilt': Sending state 1.50000 g with 2 decimals of accuracy\n"
         "[12:00:00.500][D][sensor:094]: 'tilt': Sending state 3.00000 g with 2 decimals of accuracy\n"
         "[12:00:00.700][W][wifi:200]: Lost 1 packet\n[12:00:01.000][S][sensor]: 'tilt' >> 2.00 g\n"},
        {"units row", "Logger,AB12\nRate,2\ntime,tilt\ns,g\n0,1.5\n0.5,3\n1,2\n"},
        {"settings", "Rate,2,2\nOffset,0.1,0.2\ntime_s,heat,tilt (g)\n0,20,1.5\n0.5,21,3\n1,20,2\n"},
        {"empatica", "1710504000.000000\n2.000000\n1.5\n3\n2\n"},
        {"sktime", "#Moves\n@problemName Moves\n@classLabel false\n@data\n1.5,3\n2\n"},
    };
}

} // namespace tacet::testing
