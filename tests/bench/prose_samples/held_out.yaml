# Chatty messages, model-written before the packs, by the same model. Never tune a rule on these.
en:
  - >-
    Hello! I'm so sorry if this is a silly question, but I'm still pretty new to all of this. I've been working on a
    little React app for the past few weeks, and for some reason the list on the home page doesn't update when I add a
    new item. I've looked through the documentation and I honestly can't work out what I'm doing wrong. Do you think you
    could possibly point me in the right direction? Thanks a million!
  - >-
    Hey again! Thank you very much for the detailed explanation, it makes a lot more sense now. I went ahead and made
    the changes that you suggested, and the good news is that the tests are passing. However, I noticed that the
    response time has actually gotten quite a bit worse. I was hoping you could take another look and see if there is
    anything that we can do in order to speed it up.
  - >-
    Hi, hope you had a nice weekend. I wanted to ask you about the deployment script. Right now it is basically copying
    all of the files to the server one at a time, which takes a very long time. I was thinking that maybe we could use
    rsync instead. If it's not too much trouble, could you update the script for me? Just to be clear, it must not
    touch the `uploads/` directory. Many thanks!
  - role: assistant
    text: >-
      Of course! I'd be glad to walk you through it. Essentially, a closure is a function that is able to remember the
      variables from the scope in which it was defined. This is really useful in situations where you want to keep some
      state private. That being said, it is important to remember that closures can also lead to memory leaks if you are
      not careful. Feel free to ask if anything is unclear!
  - >-
    Alright, so here's the thing. We have a customer who is complaining that the invoices are being sent out twice, and
    I really need to get to the bottom of it as soon as possible. I have a feeling that it has something to do with the
    retry logic in the worker. Would you be able to go through the code and check whether that is the case? I would be
    very grateful.
  - >-
    Good afternoon, I hope this message finds you well. I am writing to ask for your help with a report that I need to
    prepare for my manager. At this point in time we have a large number of support tickets that are still open, and I
    would like to group them by the type of problem. Could you kindly provide me with a SQL query that does this? Thank
    you for your time and consideration.
  - >-
    Oh, and one more thing, if you don't mind. You know how the sidebar collapses on small screens? Well, it turns out
    that it is also collapsing on tablets, which is definitely not what we want. I guess the breakpoint is simply set
    too high. Can you go ahead and change it to 640px, please? No rush at all, and thanks again!
  - role: assistant
    text: >-
      I apologize for the confusion in my previous response. You're absolutely right that the function is being called
      twice. Let me take a closer look at the code to understand what is going on. It looks like the event listener is
      registered inside of the render method, which means that a new listener is added every time the component updates.
      I will now move it to the constructor. Please let me know if there's anything else I can help you with.
