AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Threadkeep, long-term memory for chatbots

# Secrets are no parameters. `threadkeep secrets set` writes them to SSM under /threadkeep/<stack name>/, and each
# function reads the ones it names. An empty parameter leaves the setting at its default.
Parameters:
  ChatModel:
    Type: String
    Default: gpt-6-luna
    Description: The model that writes replies.
  ExtractModel:
    Type: String
    Default: ""
    Description: The model that extracts facts.
  ModelPrices:
    Type: String
    Default: gpt-6-luna=0.10/0.50/0.01,gpt-5.6-luna=0.20/1.20,text-embedding-3-small=0.02/0
    MaxLength: 200
    Description: Dollars for a million tokens in/out/cached, for usage and estimates. The defaults are list prices of January 2027.
  ModelUrl:
    Type: String
    Default: ""
    Description: The base URL of an OpenAI-compatible server, or bedrock, which needs no key. Empty means OpenAI.
  ReasoningEffort:
    Type: String
    Default: ""
    Description: The reasoning_effort that model calls ask for.
  MaxTokensField:
    Type: String
    Default: ""
    AllowedValues: ["", max_completion_tokens, max_tokens]
    Description: The field that is tried first to limit an answer's length. Empty suits every provider.
  EmbeddingModel:
    Type: String
    Default: text-embedding-3-small
    Description: The embedding model, or none to recall by words only, without pgvector.
  EmbeddingUrl:
    Type: String
    Default: ""
    Description: The base URL for embeddings, if it differs from ModelUrl.
  EmbeddingDimensions:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The vectors' length. Empty means 512 for text-embedding-3 models, and otherwise the model's own.
  SystemPrompt:
    Type: String
    Default: ""
    MaxLength: 4096
    Description: The bot's persona.
  ExtractFocus:
    Type: String
    Default: ""
    MaxLength: 4096
    Description: What is worth remembering in your domain.
  PromptTokens:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The most tokens that a reply's prompt may hold.
  RecallTokens:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The most tokens that a reply recalls beside the profile.
  NoteCutoff:
    Type: String
    Default: ""
    AllowedPattern: "[0-9.]*"
    Description: The greatest cosine distance at which a note is recalled. Empty calibrates it for the model.
  QuietSeconds:
    Type: Number
    Default: 600
    MinValue: 0
    Description: How long a thread must be quiet before all of it is extracted.
  RetentionDays:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The age at which stored text, pinned notes included, is erased. Empty keeps everything.
  RateLimit:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: Requests a minute for each key, on each instance. 0 turns it off.
  GatewayRateLimit:
    Type: Number
    Default: 100
    MinValue: 1
    Description: Requests a second that each of the two addresses accepts, with or without a key.
  JwtIssuer:
    Type: String
    Default: ""
    MaxLength: 200
    AllowedPattern: "|https://[^ ?#@]+|http://(localhost|127[.]0[.]0[.]1)([:/][^ ?#@]*)?"
    Description: Whose signed-in users may call, as in https://REF.supabase.co/auth/v1. Empty means only API keys.
  CorsOrigins:
    Type: String
    Default: ""
    MaxLength: 500
    AllowedPattern: "|[*]|([a-z][a-z0-9+.-]*://[^/,* ]+/?(, *|$))+"
    Description: The origins whose pages may call, as in https://app.example.com,http://localhost:3000. Empty means none.
  AllowAnonymous:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Whether the issuer's anonymous sign-ins are taken.
  UserRateLimit:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: Requests a minute for each signed-in user. Empty means 60, and 0 no limit.
  UserDailyTokens:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The models' tokens a day for each signed-in user. Empty means a million, and 0 no limit.
  UserAnswerTokens:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The most tokens in an answer to a signed-in user, reasoning included. Empty means 4000, and 0 no limit.
  EnableSlack:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false", remove]
    Description: Needs the secrets SLACK_SIGNING_SECRET and SLACK_BOT_TOKEN. Once on, only remove switches it off.
  EnableTelegram:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false", remove]
    Description: Needs the secrets TELEGRAM_WEBHOOK_SECRET and TELEGRAM_BOT_TOKEN. Once on, only remove switches it off.
  EnableDiscord:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false", remove]
    Description: Needs the secret DISCORD_PUBLIC_KEY. Once on, only remove switches it off.
  EnableWhatsApp:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false", remove]
    Description: Needs the secrets WHATSAPP_APP_SECRET, WHATSAPP_VERIFY_TOKEN and WHATSAPP_ACCESS_TOKEN. Once on, only remove switches it off.
  ChatConcurrency:
    Type: Number
    Default: 3 # With extraction's four and the sweeper, it leaves the webhook two of a new account's ten executions.
    MinValue: 2
    MaxValue: 1000
    Description: How many chat messages are answered at once.
  NoteWriters:
    Type: String
    Default: ""
    MaxLength: 4096
    Description: Who may remember and forget in shared channels, as in slack:U1,telegram:42, or *. Empty means nobody.
  Commands:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: With false, no message is read as a remember, forget or list command.
  AllowedSenders:
    Type: String
    Default: ""
    MaxLength: 4096
    Description: Who may talk to the bot on chat platforms. Empty means anyone.
  SenderLimit:
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
    Description: The message limit of each sender on chat platforms.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: "|[^@ ]+@[^@ ]+"
    Description: Where alarms are mailed. Empty means nowhere.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]
    Description: How long logs are kept.

Conditions:
  HasSlack: !Equals [!Ref EnableSlack, "true"]
  HasTelegram: !Equals [!Ref EnableTelegram, "true"]
  HasDiscord: !Equals [!Ref EnableDiscord, "true"]
  HasWhatsApp: !Equals [!Ref EnableWhatsApp, "true"]
  HasChat: !Or [!Condition HasSlack, !Condition HasTelegram, !Condition HasDiscord, !Condition HasWhatsApp]
  HasSystemPrompt: !Not [!Equals [!Ref SystemPrompt, ""]]
  HasExtractFocus: !Not [!Equals [!Ref ExtractFocus, ""]]
  HasNoteWriters: !Not [!Equals [!Ref NoteWriters, ""]]
  HasAllowedSenders: !Not [!Equals [!Ref AllowedSenders, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  EmbedsAtOpenAi: !And
    - !Not [!Equals [!Ref EmbeddingModel, none]]
    - !Equals [!Ref ModelUrl, ""]
    - !Equals [!Ref EmbeddingUrl, ""]
  ChatsAtBedrock: !Equals [!Ref ModelUrl, bedrock]
  EmbedsAtBedrock: !And
    - !Not [!Equals [!Ref EmbeddingModel, none]]
    - !Or [!Equals [!Ref EmbeddingUrl, bedrock], !And [!Equals [!Ref EmbeddingUrl, ""], !Condition ChatsAtBedrock]]
  HasDefaultChatModel: !Or [!Equals [!Ref ChatModel, gpt-6-luna], !Equals [!Ref ChatModel, ""]]
  HasExtractModel: !Not [!Equals [!Ref ExtractModel, ""]]
  HasDefaultEmbeddingModel: !Or [!Equals [!Ref EmbeddingModel, text-embedding-3-small], !Equals [!Ref EmbeddingModel, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64] # Or arm64. The layer's build reads this line, so it cannot be a deploy parameter.
    Handler: app.handler
    Timeout: 29 # Just inside API Gateway's 30 s.
    MemorySize: 1024 # CPU comes with memory, and shortens cold starts.
    Layers: [!Ref SharedLayer]
    LoggingConfig:
      LogGroup: !Ref Logs
    Environment:
      Variables:
        MALLOC_MMAP_THRESHOLD_: "131072" # Or glibc keeps the memory of a large request after it is freed.
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        THREADKEEP_SECRETS_PATH: !Sub /threadkeep/${AWS::StackName}
        OPENAI_BASE_URL: !Ref ModelUrl
        THREADKEEP_CHAT_MODEL: !Ref ChatModel
        THREADKEEP_EXTRACT_MODEL: !Ref ExtractModel
        THREADKEEP_MODEL_PRICES: !Ref ModelPrices
        THREADKEEP_REASONING_EFFORT: !Ref ReasoningEffort
        THREADKEEP_MAX_TOKENS_FIELD: !Ref MaxTokensField
        THREADKEEP_EMBEDDING_MODEL: !Ref EmbeddingModel
        THREADKEEP_EMBEDDING_URL: !Ref EmbeddingUrl
        THREADKEEP_EMBEDDING_DIMENSIONS: !Ref EmbeddingDimensions
        THREADKEEP_PROMPT_TOKENS: !Ref PromptTokens
        THREADKEEP_RECALL_TOKENS: !Ref RecallTokens
        THREADKEEP_NOTE_CUTOFF: !Ref NoteCutoff
        THREADKEEP_COMMANDS: !Ref Commands
        THREADKEEP_QUIET_SECONDS: !Ref QuietSeconds
        THREADKEEP_RETENTION_DAYS: !Ref RetentionDays
        THREADKEEP_RATE_LIMIT: !Ref RateLimit
        THREADKEEP_JWT_ISSUER: !Ref JwtIssuer
        THREADKEEP_CORS_ORIGINS: !Ref CorsOrigins
        THREADKEEP_ALLOW_ANONYMOUS: !Ref AllowAnonymous
        THREADKEEP_USER_RATE_LIMIT: !Ref UserRateLimit
        THREADKEEP_USER_DAILY_TOKENS: !Ref UserDailyTokens
        THREADKEEP_USER_ANSWER_TOKENS: !Ref UserAnswerTokens
        THREADKEEP_SENDER_LIMIT: !Ref SenderLimit
        THREADKEEP_LONG_SETTINGS: !Join
          - ","
          - - !If [HasSystemPrompt, !Ref SystemPromptSetting, ""]
            - !If [HasExtractFocus, !Ref ExtractFocusSetting, ""]
            - !If [HasNoteWriters, !Ref NoteWritersSetting, ""]
            - !If [HasAllowedSenders, !Ref AllowedSendersSetting, ""]

Resources:
  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      # The functions check keys and signatures. Unless Auth is stated, a guided deploy aborts on its own defaults.
      Auth: {EnableIamAuthorizer: false}
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref GatewayRateLimit
        ThrottlingBurstLimit: !Ref GatewayRateLimit

  # An HTTP API cannot stream, and ends a request after 30 s. This address serves the same routes.
  StreamApi:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Sub ${AWS::StackName}-stream
      StageName: live
      Auth: {ApiKeyRequired: false}
      OpenApiVersion: 3.0.1 # Or SAM adds a second stage, without the throttle.
      EndpointConfiguration: {Type: REGIONAL} # The default type hangs up after 30 s of silence.
      # The functions answer CORS. These let a page also read the gateway's own refusals, which hold nothing private.
      GatewayResponses:
        DEFAULT_4XX: {ResponseParameters: {Headers: {Access-Control-Allow-Origin: "'*'"}}}
        DEFAULT_5XX: {ResponseParameters: {Headers: {Access-Control-Allow-Origin: "'*'"}}}
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref GatewayRateLimit
          ThrottlingBurstLimit: !Ref GatewayRateLimit

  SharedLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/shared
      CompatibleRuntimes: [python3.13]
      RetentionPolicy: Delete
    Metadata: {BuildMethod: makefile, ContextPath: infra/build, WorkingDirectory: .}

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # Functions. Each waits for Migration, so new code never meets an old schema.

  ReplyFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/reply
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Events:
        Reply:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/reply}
        ChatCompletions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/chat/completions}
        Responses:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/responses}
        Embeddings:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/embeddings}
        Models:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/models}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  # ReplyFunction's handler, under a runtime that streams.
  StreamFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/reply
      Timeout: 310
      Environment:
        Variables:
          AWS_LAMBDA_EXEC_WRAPPER: /var/task/start-streaming
          THREADKEEP_SECRETS: THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Events:
        Reply:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/reply
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 315000
        ChatCompletions:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/chat/completions
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 315000
        Responses:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/responses
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 315000
        Embeddings:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/embeddings
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 315000
        Models:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/models
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 315000
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  AppendTurnFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/append_turn
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Events:
        Turns:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/turns}
        TurnsAtStreamUrl:
          Type: Api
          Properties: {RestApiId: !Ref StreamApi, Method: ANY, Path: /v1/turns}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  RecallFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/recall
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
      Events:
        Recall:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/recall}
        RecallAtStreamUrl:
          Type: Api
          Properties: {RestApiId: !Ref StreamApi, Method: ANY, Path: /v1/recall}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  MemoriesFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/memories
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Events:
        EverythingElse:
          Type: HttpApi
          Properties: {ApiId: !Ref Api}
        EverythingElseAtStreamUrl:
          Type: Api
          Properties: {RestApiId: !Ref StreamApi, Method: ANY, Path: "/{proxy+}"}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  ExtractFactsFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/extract_facts
      Timeout: 120
      MemorySize: 512
      RecursiveLoop: Allow # It queues the rest of a long job for itself.
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Role: !GetAtt ExtractFactsRole.Arn
      Events:
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt JobsQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            # A backlog must leave database connections, and a new account's ten executions, to the replies.
            ScalingConfig: {MaximumConcurrency: 4}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  SweeperFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/sweeper
      Timeout: 55
      MemorySize: 256
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60} # The next run is the retry.
      Environment:
        Variables:
          THREADKEEP_SECRETS: THREADKEEP_DATABASE_URL
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
      Policies:
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  ChatWebhookFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: functions/chat_webhook
      Timeout: 10
      Environment:
        Variables:
          THREADKEEP_SECRETS: !Join
            - ""
            - - !If [HasSlack, "SLACK_SIGNING_SECRET,", ""]
              - !If [HasTelegram, "TELEGRAM_WEBHOOK_SECRET,", ""]
              - !If [HasDiscord, "DISCORD_PUBLIC_KEY,", ""]
              - !If [HasWhatsApp, "WHATSAPP_APP_SECRET,WHATSAPP_VERIFY_TOKEN", ""]
          THREADKEEP_CHAT_QUEUE_URL: !If [HasChat, !Ref ChatQueue, ""]
          THREADKEEP_LONG_SETTINGS: ""
      Policies:
        - !Ref ReadWebhookSecrets
        - !If
          - HasChat
          - Statement:
              - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt ChatQueue.Arn}
          - !Ref AWS::NoValue
      Events:
        Webhooks:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: ANY, Path: "/webhooks/{platform}"}
        WebhooksAtStreamUrl:
          Type: Api
          Properties: {RestApiId: !Ref StreamApi, Method: ANY, Path: "/webhooks/{platform}"}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  ChatWorkerFunction:
    Type: AWS::Serverless::Function
    Condition: HasChat
    DependsOn: Migration
    Properties:
      CodeUri: functions/chat_worker
      Timeout: 60
      Environment:
        Variables:
          THREADKEEP_SECRETS: !Join
            - ""
            - - THREADKEEP_DATABASE_URL
              - !If [HasSlack, ",SLACK_BOT_TOKEN", ""]
              - !If [HasTelegram, ",TELEGRAM_BOT_TOKEN", ""]
              - !If [HasWhatsApp, ",WHATSAPP_ACCESS_TOKEN", ""]
          THREADKEEP_OPTIONAL_SECRETS: THREADKEEP_REDIS_URL,THREADKEEP_REDIS_TOKEN,OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
          THREADKEEP_JOBS_QUEUE_URL: !Ref JobsQueue
          THREADKEEP_CHAT_QUEUE_URL: !Ref ChatQueue
      Role: !GetAtt ChatWorkerRole.Arn
      Events:
        Chat:
          Type: SQS
          Properties:
            Queue: !GetAtt ChatQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref ChatConcurrency}
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  MigrateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/migrate
      Timeout: 600
      Environment:
        Variables:
          THREADKEEP_LONG_SETTINGS: ""
          # Every secret that any function requires, so that a missing one fails the deploy by name.
          THREADKEEP_SECRETS: !Join
            - ""
            - - THREADKEEP_API_KEY,THREADKEEP_DATABASE_URL
              - !If [EmbedsAtOpenAi, ",OPENAI_API_KEY", ""]
              - !If [HasSlack, ",SLACK_SIGNING_SECRET,SLACK_BOT_TOKEN", ""]
              - !If [HasTelegram, ",TELEGRAM_WEBHOOK_SECRET,TELEGRAM_BOT_TOKEN", ""]
              - !If [HasDiscord, ",DISCORD_PUBLIC_KEY", ""]
              - !If [HasWhatsApp, ",WHATSAPP_APP_SECRET,WHATSAPP_VERIFY_TOKEN,WHATSAPP_ACCESS_TOKEN", ""]
          THREADKEEP_OPTIONAL_SECRETS: OPENAI_API_KEY,THREADKEEP_EMBEDDING_KEY
      Policies:
        - !Ref ReadRootKey
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref ReadWebhookSecrets
        - !Ref ReadBotTokens
        - Statement: # To tell a rollback from an update.
            - {Effect: Allow, Action: cloudformation:DescribeStacks, Resource: !Ref AWS::StackId}
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
    Metadata: {BuildMethod: makefile, ContextPath: infra/build}

  # The same step, run once, when this resource is made. A rollback runs the code from before the update, and a stack
  # without this resource has code that fails one while the database is down. Failing here leaves Migration untouched.
  FirstMigration:
    Type: Custom::Migration
    Properties:
      ServiceToken: !GetAtt MigrateFunction.Arn
      ServiceTimeout: 660

  Migration:
    Type: Custom::Migration
    DependsOn: FirstMigration
    Properties:
      ServiceToken: !GetAtt MigrateFunction.Arn
      ServiceTimeout: 660
      # A change to any of these runs it again. The layer holds the SQL.
      Layer: !Ref SharedLayer
      Embeddings: !Sub ${EmbeddingModel} ${EmbeddingDimensions} ${EmbeddingUrl} ${ModelUrl}
      Platforms: !Sub ${EnableSlack} ${EnableTelegram} ${EnableDiscord} ${EnableWhatsApp}

  # Long settings. As variables they would share 4 KB with all the others. In base64, because SSM refuses {{ and }}.

  SystemPromptSetting:
    Type: AWS::SSM::Parameter
    Condition: HasSystemPrompt
    Properties:
      Name: !Sub /threadkeep/${AWS::StackName}/settings/THREADKEEP_SYSTEM_PROMPT
      Type: String
      Tier: Intelligent-Tiering
      Value:
        Fn::Base64: !Ref SystemPrompt

  ExtractFocusSetting:
    Type: AWS::SSM::Parameter
    Condition: HasExtractFocus
    Properties:
      Name: !Sub /threadkeep/${AWS::StackName}/settings/THREADKEEP_EXTRACT_FOCUS
      Type: String
      Tier: Intelligent-Tiering
      Value:
        Fn::Base64: !Ref ExtractFocus

  NoteWritersSetting:
    Type: AWS::SSM::Parameter
    Condition: HasNoteWriters
    Properties:
      Name: !Sub /threadkeep/${AWS::StackName}/settings/THREADKEEP_NOTE_WRITERS
      Type: String
      Tier: Intelligent-Tiering
      Value:
        Fn::Base64: !Ref NoteWriters

  AllowedSendersSetting:
    Type: AWS::SSM::Parameter
    Condition: HasAllowedSenders
    Properties:
      Name: !Sub /threadkeep/${AWS::StackName}/settings/THREADKEEP_ALLOWED_SENDERS
      Type: String
      Tier: Intelligent-Tiering
      Value:
        Fn::Base64: !Ref AllowedSenders

  # Queues

  JobsQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720
      MessageRetentionPeriod: 604800 # 7 days
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt JobsDeadLetters.Arn
        maxReceiveCount: 400 # Retries come up to 15 minutes apart, so a turn outlasts a four-day database pause.

  JobsDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600 # 14 days
      SqsManagedSseEnabled: true

  ChatQueue:
    Type: AWS::SQS::Queue
    Condition: HasChat
    Properties:
      FifoQueue: true
      VisibilityTimeout: 70 # A worker that dies mutes its conversation for this long.
      MessageRetentionPeriod: 604800 # 7 days
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt ChatDeadLetters.Arn
        maxReceiveCount: 400 # Edits and deletions wait for a paused database, up to 15 minutes at a time.

  ChatDeadLetters:
    Type: AWS::SQS::Queue
    Condition: HasChat
    Properties:
      FifoQueue: true
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  # Rights. The queue consumers have their own roles, because the ones SAM makes may read every queue in the account.

  ExtractFactsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Policies:
        - PolicyName: Consume
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt JobsQueue.Arn
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt Logs.Arn}

  ChatWorkerRole:
    Type: AWS::IAM::Role
    Condition: HasChat
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref ReadStoreSecrets
        - !Ref ReadModelKeys
        - !Ref ReadBotTokens
        - !Ref SendJobs
        - !If [EmbedsAtBedrock, !Ref CallBedrockEmbedder, !Ref AWS::NoValue]
        - !If [ChatsAtBedrock, !Ref CallBedrockChat, !Ref AWS::NoValue]
      Policies:
        - PolicyName: Consume
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt ChatQueue.Arn
              # The first part of an album or a paste goes round the queue again, to let the others join it.
              - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt ChatQueue.Arn}
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt Logs.Arn}

  SendJobs:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt JobsQueue.Arn}

  ReadRootKey:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/THREADKEEP_API_KEY

  ReadStoreSecrets:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/THREADKEEP_DATABASE_URL
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/THREADKEEP_REDIS_URL
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/THREADKEEP_REDIS_TOKEN
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/settings/*

  ReadModelKeys:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/OPENAI_API_KEY
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/THREADKEEP_EMBEDDING_KEY

  # A model's name is that of a foundation model or of an inference profile. The defaults are in known_providers.py.
  CallBedrockChat:
    Type: AWS::IAM::ManagedPolicy
    Condition: ChatsAtBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
            Resource:
              - !If
                - HasDefaultChatModel
                - !Ref AWS::NoValue
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${ChatModel}
              - !If
                - HasExtractModel
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${ExtractModel}
                - !Ref AWS::NoValue
              - !If
                - HasDefaultChatModel
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.amazon.nova-2-lite-v1:0
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ChatModel}
              - !If
                - HasExtractModel
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ExtractModel}
                - !Ref AWS::NoValue
          # A profile hands the call to its model in another region, which is allowed only by that way.
          - Effect: Allow
            Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
            Resource: !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
            Condition:
              StringEquals:
                bedrock:InferenceProfileArn:
                  - !If
                    - HasDefaultChatModel
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.amazon.nova-2-lite-v1:0
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ChatModel}
                  - !If
                    - HasExtractModel
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ExtractModel}
                    - !Ref AWS::NoValue

  CallBedrockEmbedder:
    Type: AWS::IAM::ManagedPolicy
    Condition: EmbedsAtBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: bedrock:InvokeModel
            Resource: !If
              - HasDefaultEmbeddingModel
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/amazon.titan-embed-text-v2:0
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${EmbeddingModel}

  ReadWebhookSecrets:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/SLACK_SIGNING_SECRET
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/TELEGRAM_WEBHOOK_SECRET
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/DISCORD_PUBLIC_KEY
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/WHATSAPP_APP_SECRET
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/WHATSAPP_VERIFY_TOKEN

  ReadBotTokens:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/SLACK_BOT_TOKEN
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/TELEGRAM_BOT_TOKEN
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/threadkeep/${AWS::StackName}/WHATSAPP_ACCESS_TOKEN

  # Alarms

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmMail:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  JobsDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A job ran out of retries. It may hold a turn that is not stored yet.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt JobsDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ChatDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasChat
    Properties:
      AlarmDescription: A chat message could not be answered.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ChatDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  BacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Embedding or extraction has waited an hour. Run threadkeep doctor --stack.
      Namespace: Threadkeep
      MetricName: BacklogAgeSeconds
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests fail with errors that the functions caught and logged.
      Namespace: Threadkeep
      MetricName: Errors
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  GatewayErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API answers 5xx. This also counts crashes, timeouts and throttled functions.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  StreamErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The streaming address answers 5xx. This also counts crashes, timeouts and throttled functions.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Sub "${AWS::StackName}-stream"}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  SweeperErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweeper keeps failing, as it does while the database is paused.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SweeperFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  DegradedRepliesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Replies go out without the database, the cache or embeddings.
      Namespace: Threadkeep
      MetricName: DegradedReplies
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  NextStep:
    Description: Run this to check the stack.
    Value: !Sub scripts/uv run --no-dev threadkeep doctor --stack ${AWS::StackName} --region ${AWS::Region}
  Url:
    Description: The service's address, for THREADKEEP_URL.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  StreamUrl:
    Description: The same service, with streamed answers and five minutes for the model.
    Value: !Sub https://${StreamApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
  LogGroup:
    Value: !Ref Logs
  JobsQueueUrl:
    Value: !Ref JobsQueue
  JobsDeadLettersUrl:
    Value: !Ref JobsDeadLetters
  ChatQueueUrl:
    Condition: HasChat
    Value: !Ref ChatQueue
  ChatDeadLettersUrl:
    Condition: HasChat
    Value: !Ref ChatDeadLetters
