# Tasks that are typical of each role that ships, by which routing/instant/likeness.py places a message with no keyword.
# `general` holds what belongs to no role.
general:
  - What do you think of it?
  - What does that mean?
  - Go ahead and try that again
  - Who painted the Mona Lisa?
  - Tell me something funny
  - I am going out for dinner tonight
  - Could you hand me that cup?
  - What is the tallest mountain?
  - Is it going to rain tomorrow?
coding:
  - Fix the crash in parser.py
  - There is a bug in the sign-in handler
  - Correct the type error in index.tsx
  - Add a method to the user class
  - Rename this variable and extract a helper
  - The checkout button throws an exception when clicked
  - Add an API endpoint that returns the orders
  - Handle the error when the request times out
  - Build a dropdown component in React
  - Change the colour of the footer in the stylesheet
research:
  - Find articles and papers on this subject
  - Which library is best for parsing dates?
  - Survey the alternatives, with their pros and cons
  - See what our competitors offer
  - What is the state of the art in this field?
devops:
  - Ship the release to the production servers
  - Renew the TLS certificate and configure the load balancer
  - The GitHub Actions pipeline is failing
  - Provision a virtual machine in the cloud
  - Set up monitoring and alerts for the cluster
  - The container keeps restarting
security:
  - Could an attacker get into the accounts?
  - Scan the repository for leaked secrets and keys
  - Check the forms for XSS and CSRF
  - Are the passwords hashed and encrypted safely?
  - Do a penetration test of the API
data:
  - Add a column to the customers table
  - This Postgres query is slow and needs an index
  - Remove the duplicate rows from the spreadsheet
  - Load the records into the warehouse
  - Chart the number of signups by week
writing:
  - Write a getting started guide
  - Draft a blog post about the launch
  - Proofread this page for spelling and grammar
  - Make this paragraph shorter and clearer
  - Explain the setup in a tutorial
design:
  - Sketch the layout of the settings screen
  - Choose a colour palette and typography
  - Make a prototype in Figma
  - Check the contrast, and how it works with a screen reader
  - Make the onboarding flow easier to use
finance:
  - How much will this cost us per month?
  - Work out whether moving to another provider saves money
  - Why is our cloud bill so high?
  - Forecast revenue and expenses for next year
  - Is the subscription worth the price?
communication:
  - Phone the office and leave a message
  - Text Maria that I am running late
  - Reply to the latest message in my inbox
  - Reschedule my appointment, and invite the others
  - Tell the team on Slack that the meeting is off
automation:
  - Make a job that runs every hour
  - Write a script so that I need not do this by hand
  - Trigger a workflow whenever a file arrives
  - Back up the folder automatically each night
architecture:
  - Should these be separate services or one application?
  - How do we structure this so that it scales?
  - Propose the boundaries between the modules
  - Decide between a message queue and direct calls
qa:
  - Write unit tests for this module
  - Find out why this test is flaky
  - Check that nothing has regressed
  - Try the edge cases end to end
review:
  - Look over this PR and give feedback
  - Read the diff and point out problems
  - Critique the changes on my branch
  - Is this patch ready to be merged?
ai:
  - Improve the accuracy of the neural network
  - Write a better prompt for the language model
  - Evaluate the LLM on a benchmark
  - Build semantic search with a vector store
pm:
  - Split the project into milestones
  - Prioritise the backlog for the next sprint
  - Turn these requirements into tickets
  - Will we make the deadline?
