    if (device.decided) {
        Serial.print(F("answer "));
        Serial.println(@model@_class_name(@name@_answer(&device)));
    }
