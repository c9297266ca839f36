const bcrypt = require("bcryptjs");

module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: "workshop",
  adminAuth: {
    type: "credentials",
    users: [
      {
        username: process.env.EDITOR_USERNAME,
        password: bcrypt.hashSync(process.env.EDITOR_PASSWORD, 4),
        permissions: "*",
      },
    ],
  },
  // Without the cache, a change to the context reaches the files, and so the dump, at once.
  contextStorage: { default: { module: "localfilesystem", config: { cache: false } } },
  telemetry: { enabled: false, updateNotification: false },
  externalModules: {
    autoInstall: false,
    palette: { allowInstall: false, allowUpload: false },
    modules: { allowInstall: false },
  },
  // The nodes that reach other hosts, programs or files.
  nodesExcludes: [
    "10-mqtt.js",
    "21-httprequest.js",
    "22-websocket.js",
    "31-tcpin.js",
    "32-udp.js",
    "90-exec.js",
    "10-file.js",
    "23-watch.js",
  ],
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
};
