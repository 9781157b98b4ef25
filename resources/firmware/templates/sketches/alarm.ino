    for (int alarm = 0; device.decided && (alarm = @name@_alarm(&device)) != @MODEL@_NO_ALARM;) {
        Serial.print(F("alarm "));
        Serial.println(@model@_class_name(alarm));
    }
