# The Slack app, for Socket Mode. docs/slack.md has the set-up, and the changes for HTTP.
display_information:
  name: condorbot
  description: Diagnoses HTCondor problems from a question and its logs
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: condorbot
    always_online: true
  shortcuts:
    - name: Diagnose
      type: message
      callback_id: diagnose
      description: Find the likely cause of this HTCondor problem
  slash_commands:
    - command: /condor
      description: Ask about an HTCondor problem
      usage_hint: "[question or log] | explain [name] | help"
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # hear mentions
      - channels:history # read threads in public channels
      - chat:write # reply
      - commands # /condor and Diagnose
      - files:read # read attached logs
      - groups:history # read threads in private channels
      - im:history # read direct messages
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.channels
      - message.groups
      - message.im
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
