// Lights the built-in LED while the gaze is on the right half of the screen. A button from pin 2 to ground
// recenters: look at the middle of the screen, and press it. docs/build/device.md shows the wiring.

const int BUTTON_PIN = 2;
const unsigned long STALE_MS = 1000;

char line[64];
unsigned int lineLength = 0;
long screenWidth = 0, screenHeight = 0, gazeX = 0, gazeY = 0;
bool tracking = false, wasPressed = false;
unsigned long gazeMs = 0;

void parseLine() {
  long x, y;
  int end = 0;
  if (sscanf(line, "# screen,%ld,%ld", &x, &y) == 2) {
    screenWidth = x;
    screenHeight = y;
  } else if (line[0] >= '0' && line[0] <= '9') {  // time_ms,state,x,y,confidence
    const char *state = strchr(line, ',');
    tracking = state && sscanf(state, ",tracking,%ld,%ld,%n", &x, &y, &end) == 2 && end > 0;
    if (tracking) {
      gazeX = x;
      gazeY = y;
      gazeMs = millis();
    }
  }
}

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  pinMode(BUTTON_PIN, INPUT_PULLUP);
  Serial.begin(115200);
}

void loop() {
  while (Serial.available()) {
    char received = Serial.read();
    if (received == '\n') {
      if (lineLength < sizeof line) {  // A longer line is noise.
        line[lineLength] = '\0';
        parseLine();
      }
      lineLength = 0;
    } else if (lineLength < sizeof line) {
      line[lineLength++] = received;
    }
  }
  bool fresh = tracking && millis() - gazeMs < STALE_MS;
  digitalWrite(LED_BUILTIN, fresh && screenWidth > 0 && gazeX > screenWidth / 2);

  bool pressed = digitalRead(BUTTON_PIN) == LOW;
  if (pressed && !wasPressed) {
    Serial.print("recenter\n");
  }
  if (pressed != wasPressed) {
    delay(3);  // The contacts bounce. Much longer, and the serial buffer would overflow.
  }
  wasPressed = pressed;
}
